// Connects OpenCode to `handoff hook opencode`, and tells shell commands which session runs them.
import { spawnSync } from "node:child_process";

const PROGRAM: string = "handoff";

type Session = { id: string; parentID?: string };
type Part = { id: string; sessionID: string; messageID: string; type: string; text?: string; synthetic?: boolean };
type Event = { type: string; properties: { sessionID?: string; info?: Session } };
type Client = {
  session: { get(request: { path: { id: string } }): Promise<{ data?: Session }> };
  tui: { showToast(request: { body: { message: string; variant: string; duration: number } }): Promise<unknown> };
};

export const Handoff = async ({ client, directory }: { client: Client; directory: string }) => {
  const parents = new Map<string, string | undefined>();
  // A start is reported with the next prompt or tool result, the first thing that text can join.
  const starts = new Map<string, "new" | "compact">();
  const notices: string[] = [];
  let current: string | undefined;

  async function mainSession(id: string): Promise<string> {
    if (!parents.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => undefined);
      parents.set(id, found?.data?.parentID);
    }
    const parent = parents.get(id);
    return parent ? mainSession(parent) : id;
  }

  // Synchronous, because a headless run exits without waiting for a plugin. A fault is never the session's problem.
  function hook(event: string, session: string, fields: Record<string, string> = {}): string {
    try {
      const input = JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
      const { stdout } = spawnSync(PROGRAM, ["hook", "opencode"], { input, encoding: "utf8", timeout: 30_000 });
      const reply = JSON.parse(stdout || "{}");
      if (reply.systemMessage) notices.push(reply.systemMessage);
      // A toast that comes with a first prompt ends up beneath the conversation, so those wait for the next event.
      if (notices.length > 0 && event !== "SessionStart" && event !== "UserPromptSubmit") {
        const body = { message: notices.splice(0).join("\n\n"), variant: "warning", duration: 20_000 };
        client.tui.showToast({ body }).catch(() => {});
      }
      return reply.hookSpecificOutput?.additionalContext ?? "";
    } catch {
      return "";
    }
  }

  function start(session: string): string {
    let source: string | undefined = starts.get(session);
    starts.delete(session);
    if (source === "new" && current) {
      hook("SessionEnd", current, { reason: "clear" });
      source = "clear";
    }
    if (!source && session !== current) source = "resume";
    current = session;
    return source ? hook("SessionStart", session, { source }) : "";
  }

  async function textFor(event: string, session: string, fields: Record<string, string> = {}): Promise<string> {
    if ((await mainSession(session)) !== session) return "";
    return [start(session), hook(event, session, fields)].filter(Boolean).join("\n\n");
  }

  return {
    event: async ({ event: { type, properties } }: { event: Event }): Promise<void> => {
      const { info, sessionID } = properties;
      if (type === "session.created" && info) {
        parents.set(info.id, info.parentID);
        starts.set(info.id, "new");
      }
      if (!sessionID || parents.get(sessionID)) return;
      if (type === "session.compacted") starts.set(sessionID, "compact");
      if (type === "session.idle") hook("Stop", sessionID);
      if (type === "session.error") hook("StopFailure", sessionID);
    },
    "chat.message": async (input: { sessionID: string }, output: { parts: Part[] }): Promise<void> => {
      const last = output.parts.at(-1);
      if (!last) return;
      const prompt = output.parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("");
      const text = await textFor("UserPromptSubmit", input.sessionID, { prompt });
      // Parts are ordered by id.
      const { sessionID, messageID } = last;
      if (text) output.parts.push({ id: `${last.id}h`, sessionID, messageID, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async (
      input: { sessionID: string },
      output?: { output?: string; content?: { type: string; text?: string }[] },
    ): Promise<void> => {
      if (!output) return;
      const text = await textFor("PostToolUse", input.sessionID);
      if (!text) return;
      if (output.content) output.content.push({ type: "text", text });
      else output.output = `${output.output ?? ""}\n\n${text}`;
    },
    "experimental.session.compacting": async (input: { sessionID: string }): Promise<void> => {
      if (!parents.get(input.sessionID)) hook("PreCompact", input.sessionID);
    },
    "shell.env": async (input: { sessionID?: string }, output: { env: Record<string, string> }): Promise<void> => {
      if (input.sessionID) output.env.OPENCODE_SESSION_ID = await mainSession(input.sessionID);
    },
    dispose: async (): Promise<void> => {
      if (current) hook("SessionEnd", current);
    },
  };
};
