"""Runs the example against the real server. Only the chat model is scripted."""

import json
import unittest
from typing import Any, Self

from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, ToolMessage

from family_agent import WAYS, family_tools


class ScriptedModel(FakeMessagesListChatModel):
    def bind_tools(self, *_: Any, **__: Any) -> Self:
        return self


class FamilyAgent(unittest.IsolatedAsyncioTestCase):
    async def test_each_way_gets_the_children_from_prolog(self) -> None:
        tools = await family_tools()
        self.assertEqual([tool.name for tool in tools], ["family_query"])
        for way in WAYS:
            call = {"name": "family_query", "args": {"man": "john", "woman": None}, "id": "1"}
            model = ScriptedModel(responses=[AIMessage("", tool_calls=[call]), AIMessage("Mary and Michael.")])
            [result] = [message for message in await way(model, tools) if isinstance(message, ToolMessage)]
            expected = [{"Woman": "bianca", "Child": "mary"}, {"Woman": "bianca", "Child": "michael"}]
            self.assertEqual(json.loads(result.text), expected, way.__name__)
