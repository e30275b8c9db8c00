// Connects OpenCode 1 and 2, and Kilo, to `handoff hook`.
import { execFile, spawnSync } from "node:child_process";

const PROGRAM: string = "handoff";
const AGENT: string = "opencode";

type Fields = Record<string, string>;
type Reply = { systemMessage?: string; hookSpecificOutput?: { additionalContext?: string } };
type Session = { id: string; parentID?: string };
type Content = { type: string; text?: string };

/** The hooks of the sessions in one folder. Notices for the person gather in `notices`. */
function connect(directory: string, parentOf: (id: string) => Promise<string | undefined>) {
  const parents = new Map<string, string | undefined>();
  // A start is reported with the next prompt or tool result, the first thing that text can join.
  const starts = new Map<string, "new" | "compact">();
  const notices: string[] = [];
  let current: string | undefined;

  async function mainSession(id: string): Promise<string> {
    if (!parents.has(id)) parents.set(id, await parentOf(id).catch(() => undefined));
    const parent = parents.get(id);
    return parent ? mainSession(parent) : id;
  }

  const options = { encoding: "utf8", timeout: 30_000 } as const;

  function payload(event: string, session: string, fields: Fields = {}): string {
    return JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
  }

  /** The text for the model. A fault is never the session's problem. */
  function take(stdout: string | null): string {
    try {
      const reply: Reply = JSON.parse(stdout || "{}");
      if (reply.systemMessage) notices.push(reply.systemMessage);
      return reply.hookSpecificOutput?.additionalContext ?? "";
    } catch {
      return "";
    }
  }

  async function hook(event: string, session: string, fields: Fields = {}): Promise<string> {
    if (parents.get(session)) return "";
    const stdout = new Promise<string>((resolve) => {
      const child = execFile(PROGRAM, ["hook", AGENT], options, (_error, printed) => resolve(printed));
      child.stdin?.on("error", () => {}).end(payload(event, session, fields));
    });
    return stdout.then(take, () => "");
  }

  // Only where the client may not wait for a plugin, as when a headless run ends: Bun's `spawnSync` can hang its client.
  function hookAtOnce(event: string, session: string): void {
    if (parents.get(session)) return;
    try {
      take(spawnSync(PROGRAM, ["hook", AGENT], { ...options, input: payload(event, session) }).stdout);
    } catch {}
  }

  async function start(session: string): Promise<string> {
    let source: string | undefined = starts.get(session);
    starts.delete(session);
    const previous = current;
    current = session;
    if (source === "new" && previous) {
      await hook("SessionEnd", previous, { reason: "clear" });
      source = "clear";
    }
    if (!source && session !== previous) source = "resume";
    return source ? hook("SessionStart", session, { source }) : "";
  }

  async function textFor(event: string, session: string, fields: Fields = {}): Promise<string> {
    if ((await mainSession(session)) !== session) return "";
    return [await start(session), await hook(event, session, fields)].filter(Boolean).join("\n\n");
  }

  function end(): void {
    if (current) hookAtOnce("SessionEnd", current);
  }

  return { parents, starts, notices, mainSession, hook, hookAtOnce, textFor, end };
}

type Part = Content & { id: string; sessionID: string; messageID: string; synthetic?: boolean };
type EventOne = { type: string; properties: { sessionID?: string; info?: Session } };
type ClientOne = {
  session: { get(request: { path: { id: string } }): Promise<{ data?: Session }> };
  tui: { showToast(request: { body: { message: string; variant: string; duration: number } }): Promise<unknown> };
};

async function versionOne({ client, directory }: { client: ClientOne; directory: string }) {
  const hooks = connect(directory, async (id) => (await client.session.get({ path: { id } })).data?.parentID);

  // A toast that comes with a first prompt ends up beneath the conversation, so a prompt shows none.
  function showNotices(): void {
    const message = hooks.notices.splice(0).join("\n\n");
    if (message) client.tui.showToast({ body: { message, variant: "warning", duration: 20_000 } }).catch(() => {});
  }

  return {
    event: async ({ event: { type, properties } }: { event: EventOne }): Promise<void> => {
      const { info, sessionID } = properties;
      if (type === "session.created" && info) {
        hooks.parents.set(info.id, info.parentID);
        hooks.starts.set(info.id, "new");
      }
      if (!sessionID) return;
      if (type === "session.compacted") hooks.starts.set(sessionID, "compact");
      if (type === "session.idle" || type === "session.error") {
        hooks.hookAtOnce(type === "session.idle" ? "Stop" : "StopFailure", sessionID);
        showNotices();
      }
    },
    "chat.message": async (input: { sessionID: string }, output: { parts: Part[] }): Promise<void> => {
      const last = output.parts.at(-1);
      if (!last) return;
      const prompt = output.parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("");
      const text = await hooks.textFor("UserPromptSubmit", input.sessionID, { prompt });
      // Parts are ordered by id.
      const { sessionID, messageID } = last;
      if (text) output.parts.push({ id: `${last.id}h`, sessionID, messageID, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async (
      input: { sessionID: string },
      output?: { output?: string; content?: Content[] },
    ): Promise<void> => {
      if (!output) return;
      const text = await hooks.textFor("PostToolUse", input.sessionID);
      showNotices();
      if (!text) return;
      if (output.content) output.content.push({ type: "text", text });
      else output.output = `${output.output ?? ""}\n\n${text}`;
    },
    "experimental.session.compacting": async (input: { sessionID: string }): Promise<void> => {
      await hooks.hook("PreCompact", input.sessionID);
    },
    "shell.env": async (input: { sessionID?: string }, output: { env: Fields }): Promise<void> => {
      if (input.sessionID) output.env[`${AGENT.toUpperCase()}_SESSION_ID`] = await hooks.mainSession(input.sessionID);
    },
    dispose: async (): Promise<void> => hooks.end(),
  };
}

type InSession = { sessionID: string };
type Synthetic = InSession & { text: string; description?: string; resume: boolean };
type ContextTwo = {
  location: { directory: string };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string; data?: Partial<InSession> }> };
  tool: { hook(name: "execute.after", handle: (call: InSession) => Promise<void>): Promise<unknown> };
  session: {
    get(request: InSession): Promise<Session & { time: { idle?: unknown } }>;
    synthetic(message: Synthetic): Promise<unknown>;
    hook(name: "prompt", handle: (input: InSession & { prompt: { text: string } }) => Promise<void>): Promise<unknown>;
    hook(name: "compaction", handle: (input: InSession) => void): Promise<unknown>;
  };
};

async function versionTwo({ location, event, session, tool }: ContextTwo): Promise<(() => void) | undefined> {
  // Version 1 tries this entry too, with a context that has no sessions.
  if (!session?.hook) return;
  const seen = new Set<string>();
  const hooks = connect(location.directory, async (sessionID) => {
    // A plugin may be loaded only after its first session was made, so that event cannot be awaited.
    const { parentID, time } = await session.get({ sessionID });
    if (!time.idle) hooks.starts.set(sessionID, "new");
    return parentID;
  });

  // The person sees a message's description, and the model its text.
  async function deliver(name: string, sessionID: string, fields: Fields = {}): Promise<void> {
    seen.add(sessionID);
    const text = await hooks.textFor(name, sessionID, fields);
    const description = hooks.notices.splice(0).join("\n\n") || undefined;
    if (!text && !description) return;
    // Some models refuse an empty message.
    const message = { sessionID, text: text || "(The person was shown a notice.)", description, resume: false };
    await session.synthetic(message).catch(() => {});
  }

  await session.hook("prompt", ({ sessionID, prompt }) => deliver("UserPromptSubmit", sessionID, { prompt: prompt.text }));
  await tool.hook("execute.after", ({ sessionID }) => deliver("PostToolUse", sessionID));
  await session.hook("compaction", ({ sessionID }) => hooks.hookAtOnce("PreCompact", sessionID));

  // One server holds the sessions of every folder, and tells each folder's plugin of all of them.
  const unloaded = new AbortController();
  async function listen(): Promise<void> {
    for await (const { type, data } of event.subscribe({ signal: unloaded.signal })) {
      if (!data?.sessionID || !seen.has(data.sessionID)) continue;
      if (type === "session.compaction.ended") hooks.starts.set(data.sessionID, "compact");
      if (type === "session.execution.failed") hooks.hookAtOnce("StopFailure", data.sessionID);
    }
  }
  listen().catch(() => {});
  return () => {
    unloaded.abort();
    hooks.end();
  };
}

export default { id: "handoff-hooks", server: versionOne, setup: versionTwo };
