// @ag-ui/client, with its verifier, follows a run to its approval and then to its end.
// usage: node ag_ui_client.mjs FOLDER_WITH_NODE_MODULES PROGRAM, where the program is ag_ui_run.cpp
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [folder, program] = process.argv.slice(2);
const { HttpAgent } = createRequire(resolve(folder, "index.js"))("@ag-ui/client");

const fetch = async (_, { body }) =>
  new Response(execFileSync(program, { input: body }), { headers: { "content-type": "text/event-stream" } });
const agent = new HttpAgent({ url: "http://127.0.0.1:1", fetch, initialMessages: [{ id: "u", role: "user", content: "Buy." }] });

const events = [];
const subscriber = { onEvent: ({ event }) => void events.push(event) };
await agent.runAgent({}, subscriber);
assert.equal(events.find((event) => event.type === "SUBAGENT_FINISHED").result, "Cheap.");
const [interrupt] = events.at(-1).outcome.interrupts;

await agent.runAgent({ resume: [{ interruptId: interrupt.id, status: "resolved", payload: { approved: true } }] }, subscriber);
assert.deepEqual([events.at(-1).outcome.type, agent.messages.at(-1).content], ["success", "Bought."]);
console.log(`@ag-ui/client accepts ${events.length} events`);
