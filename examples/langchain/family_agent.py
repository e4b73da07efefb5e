"""Prolog rules as a LangChain tool, used in three ways.

Usage: family_agent.py MODEL, where MODEL is a name for LangChain's init_chat_model.
"""

import asyncio
import os
import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.tools import BaseTool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

QUESTION = "Who are John's children?"


async def family_tools() -> list[BaseTool]:
    """With `--tools declared`, the model can run the predicates in hornbox.toml and nothing else."""
    client = MultiServerMCPClient(
        {
            "hornbox": {
                "transport": "stdio",
                "command": os.environ.get("HORNBOX", "hornbox"),
                "args": ["serve", "--dir", str(Path(__file__).parent), "--tools", "declared"],
            }
        }
    )
    return await client.get_tools()


async def with_bound_tools(model: BaseChatModel, tools: list[BaseTool]) -> list[AnyMessage]:
    bound, by_name = model.bind_tools(tools), {tool.name: tool for tool in tools}
    messages: list[AnyMessage] = [HumanMessage(QUESTION)]
    request = await bound.ainvoke(messages)
    messages += [request, *[await by_name[call["name"]].ainvoke(call) for call in request.tool_calls]]
    return [*messages, await bound.ainvoke(messages)]


async def with_agent(model: BaseChatModel, tools: list[BaseTool]) -> list[AnyMessage]:
    state = await create_agent(model, tools).ainvoke({"messages": [HumanMessage(QUESTION)]})
    return list(state["messages"])


async def with_graph(model: BaseChatModel, tools: list[BaseTool]) -> list[AnyMessage]:
    async def think(state: MessagesState) -> MessagesState:
        return {"messages": [await model.bind_tools(tools).ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_edge("tools", "think")
    start: MessagesState = {"messages": [HumanMessage(QUESTION)]}
    state = await graph.compile().ainvoke(start)
    return list(state["messages"])


WAYS = [with_bound_tools, with_agent, with_graph]


async def main(model_name: str) -> None:
    model, tools = init_chat_model(model_name), await family_tools()
    for way in WAYS:
        print(f"{way.__name__}: {(await way(model, tools))[-1].text}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
