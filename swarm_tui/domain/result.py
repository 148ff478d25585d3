"""A run's report and its JSON result. The protocol writes its part, and this adds what holds for all."""

from typing import Any, Literal

from swarm_tui.domain.plain import one_line
from swarm_tui.domain.state import State

EXIT_STATUS = {"done": 0, "stopped": 1, "failed": 1, "paused": 3, "interrupted": 130}


def confidence(state: State) -> Literal["normal", "reduced"]:
    by_preflight = any(check.reduces_confidence for check in state.start.checks)
    by_protocol = any(remark.reduces_confidence for remark in state.shown.remarks.values())
    return "reduced" if by_preflight or by_protocol else "normal"


def remarks(state: State) -> list[str]:
    takeovers = (
        f"The lead failed at {step}, and {node} took over." for step, node in sorted(state.takeovers.items())
    )
    caveats = (check.text for check in state.start.checks if check.reduces_confidence)
    return [*caveats, *state.shown.remarks, *takeovers]


def report(state: State) -> str:
    result = state.shown.result
    heading = f"# {state.start.protocol.capitalize()}: {one_line(state.question, 200)}"
    reason = state.ended.reason if state.ended else None
    lines = [result.report.rstrip() if result and result.report else heading, "", "## About This Run", ""]
    lines += [
        f"- **Status:** {state.status}" + (f". {one_line(reason)}" if reason else ""),
        f"- **Confidence:** {confidence(state)}",
        *(f"- {one_line(remark)}" for remark in remarks(state)),
        f"- **Calls:** {state.calls}",
        f"- **Tokens:** {state.tally.tokens_text}",
        f"- **Cost:** {state.tally.cost_text}",
        f"- **Failures:** {len(state.mishaps) or 'none'}",
        *(
            f"  - {each['node']} at {each['step']}: {one_line(each['error'], 400)}"
            for each in _failures(state)
        ),
    ]
    return "\n".join(lines) + "\n"


def result_json(state: State, folder: str) -> dict[str, Any]:
    tally = state.tally
    return {
        "id": state.start.id,
        "protocol": state.start.protocol,
        "question": state.question,
        "dir": folder,
        "status": state.status,
        "reason": state.ended.reason if state.ended else None,
        "confidence": confidence(state),
        "remarks": remarks(state),
        "rounds": state.rounds,
        "calls": state.calls,
        "usage": {
            "input_tokens": tally.input_tokens,
            "output_tokens": tally.output_tokens,
            "cost_usd": tally.cost_usd,
            "tokens_estimated": tally.tokens_estimated,
            "cost_estimated": tally.cost_estimated,
            "subscription_calls": tally.subscription_calls,
        },
        "failures": _failures(state),
        "report": report(state),
        "outcome": state.shown.result.outcome if state.shown.result else {},
    }


def _failures(state: State) -> list[dict[str, str]]:
    """By step, so that the list does not depend on which call happened to end first."""
    in_order = sorted(state.mishaps, key=lambda mishap: mishap.step)
    return [{"node": each.node, "step": each.step, "error": each.error} for each in in_order]
