"""Puts each interrupt of a LangGraph graph to a person. Needs `pip install langgraph`."""

import json
import subprocess
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt


def ask(pause):
    """Waits for a person. A run that restarts from its checkpoint finds the same request under the interrupt's id."""
    call = pause.value
    done = subprocess.run(
        ["signoff", "ask", "--json", "--id", pause.id, "--tool", call["tool"], "--arguments", "-"],
        input=json.dumps(call["arguments"]), stdout=subprocess.PIPE, text=True,
    )
    if done.returncode not in (0, 4, 5, 7):
        raise RuntimeError(f"signoff has no answer (exit code {done.returncode})")
    return json.loads(done.stdout)


class State(TypedDict):
    cents: int
    outcome: str


def refund(state):
    arguments = {"cents": state["cents"]}
    request = interrupt({"tool": "shop.refund", "arguments": arguments})
    if request["status"] == "changed":
        arguments = request["arguments"]  # only the reviewer's are approved
    elif request["status"] != "approved":
        return {"outcome": f"Not refunded: {request.get('answer', request['status'])}"}
    return {"outcome": f"Refunded {arguments['cents']} cents"}


graph = StateGraph(State).add_node(refund).add_edge(START, "refund").compile(checkpointer=InMemorySaver())
config = {"configurable": {"thread_id": "order-1040"}}

result = graph.invoke({"cents": 50000}, config)
while pauses := result.get("__interrupt__"):
    result = graph.invoke(Command(resume={pause.id: ask(pause) for pause in pauses}), config)
print(result["outcome"])
