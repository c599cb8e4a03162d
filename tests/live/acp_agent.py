"""A scripted coding agent, written with the official `agent-client-protocol` package. It touches no file."""

import asyncio
from typing import Any, cast

import acp
from acp import schema


class ScriptedAgent:
    client: acp.Client

    def __init__(self) -> None:
        self.cancelled = asyncio.Event()

    def on_connect(self, conn: acp.Client) -> None:
        self.client = conn

    async def initialize(self, **_: Any) -> schema.InitializeResponse:
        prompts = schema.PromptCapabilities(image=True)
        abilities = schema.AgentCapabilities(load_session=True, prompt_capabilities=prompts)
        return schema.InitializeResponse(protocol_version=1, agent_capabilities=abilities)

    async def new_session(self, **_: Any) -> schema.NewSessionResponse:
        return schema.NewSessionResponse(session_id="fresh")

    async def load_session(self, session_id: str, **_: Any) -> None:
        if session_id == "locked":
            raise acp.RequestError.auth_required()
        await self.say(session_id, "This was said long ago.")

    async def cancel(self, **_: Any) -> None:
        self.cancelled.set()

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> schema.PromptResponse:
        words = [block.text for block in prompt if block.type == "text"]
        if words == ["wait"]:
            await self.say(session_id, "Waiting.")
            await self.cancelled.wait()
            await self.say(session_id, "This comes too late.")
            return schema.PromptResponse(stop_reason="cancelled")
        if words == ["edit"]:
            await self.edit(session_id)
        else:
            await self.say(session_id, " ".join(sorted(block.type for block in prompt)))
        return schema.PromptResponse(stop_reason="end_turn")

    async def say(self, session: str, text: str) -> None:
        await self.client.session_update(session, schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)))

    async def edit(self, session: str) -> None:
        plan = [schema.PlanEntry(content="Mend the typo", priority="high", status="in_progress")]
        await self.client.session_update(session, schema.AgentPlanUpdate(entries=plan))
        diff = schema.FileEditToolCallContent(path="/notes.txt", old_text="teh", new_text="the")
        call = schema.ToolCallStart(tool_call_id="1", title="Edit notes", kind="edit", status="pending", content=[diff])
        await self.client.session_update(session, call)

        options = [
            schema.PermissionOption(option_id="always", name="Always", kind="allow_always"),
            schema.PermissionOption(option_id="once", name="Once", kind="allow_once"),
            schema.PermissionOption(option_id="no", name="No", kind="reject_once"),
        ]
        answer = await self.client.request_permission(session, schema.ToolCallUpdate(tool_call_id="1"), options)
        chosen = answer.outcome.option_id if answer.outcome.outcome == "selected" else "nothing"
        end = schema.ToolCallProgress(tool_call_id="1", status="completed" if chosen == "once" else "failed")
        await self.client.session_update(session, end)
        await self.say(session, f"You chose {chosen}.")


# The package lets an agent leave out the methods that it does not offer.
asyncio.run(acp.run_agent(cast(acp.Agent, ScriptedAgent())))
