// Connects Cline to `handoff hook cline`. Cline runs a hook by its file's name, so there is a copy for each event.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const PROGRAM = "handoff";
const EVENT = "PostToolUse";

/** @type {{ sessionContext?: { rootSessionId?: string }, workspaceRoots?: string[], parent_agent_id?: string | null }} */
const call = JSON.parse(readFileSync(0, "utf8"));
const input = JSON.stringify({
  hook_event_name: EVENT,
  session_id: call.sessionContext?.rootSessionId,
  cwd: call.workspaceRoots?.[0],
  agent_id: call.parent_agent_id,
});
const { stdout } = spawnSync(PROGRAM, ["hook", "cline"], { input, encoding: "utf8", timeout: 30_000 });
console.log(stdout || "{}");
