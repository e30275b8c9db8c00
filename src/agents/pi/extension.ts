// Connects pi to `handoff hook pi`.
import { spawnSync } from "node:child_process";

const PROGRAM: string = "handoff";

type Fields = Record<string, string>;
type Reply = { systemMessage?: string; hookSpecificOutput?: { additionalContext?: string } };
type Message = { customType: string; content: string; display: boolean };
type Context = {
  cwd: string;
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getBranch(): { type: string }[] };
  ui: { notify(message: string, level: "warning"): void };
};
type Handler<Event, Result = void> = (event: Event, context: Context) => Result;
type Pi = {
  on(name: "session_start" | "session_shutdown", handle: Handler<{ reason: string }>): void;
  on(name: "session_before_compact" | "session_compact", handle: Handler<unknown>): void;
  on(name: "before_agent_start", handle: Handler<{ prompt: string }, { message: Message } | undefined>): void;
  on(name: "turn_end", handle: Handler<{ toolResults: unknown[] }>): void;
  on(name: "agent_end", handle: Handler<{ messages: { role: string; stopReason?: string }[] }>): void;
  sendMessage(message: Message, options: { deliverAs: "steer" }): void;
};

// A fault is never the session's problem.
function hook(event: string, context: Context, fields: Fields = {}): string {
  try {
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      ...fields,
    });
    const { stdout } = spawnSync(PROGRAM, ["hook", "pi"], { input, encoding: "utf8", timeout: 30_000 });
    const reply: Reply = JSON.parse(stdout || "{}");
    if (reply.systemMessage) context.ui.notify(reply.systemMessage, "warning");
    return reply.hookSpecificOutput?.additionalContext ?? "";
  } catch {
    return "";
  }
}

export default function connect(pi: Pi): void {
  // A start is reported with the next prompt or tool result, the first thing that text can join.
  let source: string | undefined;

  function messageFor(event: string, context: Context, fields: Fields = {}): Message | undefined {
    const opening = source ? hook("SessionStart", context, { source }) : "";
    source = undefined;
    const content = [opening, hook(event, context, fields)].filter(Boolean).join("\n\n");
    return content ? { customType: "handoff-context", content, display: false } : undefined;
  }

  pi.on("session_start", ({ reason }, context) => {
    // `pi --continue` gives the same reason as a fresh start.
    const hasPast = context.sessionManager.getBranch().some((entry) => entry.type === "message");
    source = reason === "new" ? "clear" : hasPast ? "resume" : "startup";
  });
  pi.on("before_agent_start", ({ prompt }, context) => {
    const message = messageFor("UserPromptSubmit", context, { prompt });
    return message && { message };
  });
  pi.on("turn_end", ({ toolResults }, context) => {
    const message = toolResults.length > 0 && messageFor("PostToolUse", context);
    if (message) pi.sendMessage(message, { deliverAs: "steer" });
  });
  pi.on("agent_end", ({ messages }, context) => {
    hook(messages.at(-1)?.stopReason === "error" ? "StopFailure" : "Stop", context);
  });
  pi.on("session_before_compact", (_, context) => void hook("PreCompact", context));
  pi.on("session_compact", () => {
    source = "compact";
  });
  pi.on("session_shutdown", ({ reason }, context) => {
    if (reason !== "reload") hook("SessionEnd", context, { reason: reason === "new" ? "clear" : "other" });
  });
}
