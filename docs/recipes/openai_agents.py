"""Puts each call of a tool with needs_approval to a person. Needs `pip install openai-agents`."""

import subprocess

from agents import Agent, Runner, function_tool


def ask(state, call):
    """Waits for a person, and records their decision in the run's state."""
    done = subprocess.run(
        ["signoff", "ask", "--tool", call.name, "--arguments", "-"],
        input=call.arguments or "{}", stdout=subprocess.PIPE, text=True,
    )
    words = done.stdout.strip()
    if done.returncode == 0:
        state.approve(call)
    elif done.returncode == 7:
        # The SDK cannot run other arguments than the model's, so the model has to propose them.
        state.reject(call, rejection_message=f"Not run. The reviewer wants these arguments instead: {words}")
    else:
        state.reject(call, rejection_message=f"Not approved, so not run. {words}")


@function_tool(needs_approval=True)
def refund(cents: int) -> str:
    """Refunds the customer."""
    print(f"Refunded {cents} cents")
    return "Done"


agent = Agent(name="support", instructions="Help the customer.", tools=[refund])

result = Runner.run_sync(agent, "My lamp arrived broken. It cost $500.")
while result.interruptions:
    state = result.to_state()
    for call in result.interruptions:
        ask(state, call)
    result = Runner.run_sync(agent, state)
print(result.final_output)
