import json
import time
from datetime import UTC, datetime

import pytest

from swarm_tui.nodes.reset_times import seconds_until_reset
from tests.nodes.programs import failure, install, node

NOON = datetime(2026, 12, 25, 12, tzinfo=UTC)
HOUR = 3600


@pytest.mark.parametrize(
    ("said", "kind", "part"),
    [
        ("You've hit your usage limit. Try again in 2 hours 5 minutes.", "limit", "usage limit"),
        ("Credit balance is too low", "limit", "Credit"),
        ("Error code: 429 - insufficient_quota", "limit", "429"),
        ("status 429: check your plan and billing details. Please retry in 31.5s.", "transient", "429"),
        ("Error code: 503 - overloaded", "transient", "overloaded"),
        ("connect ECONNREFUSED", "transient", "ECONNREFUSED"),
        ("IneligibleTierError: this client is no longer served", "permanent", "agy"),
        ("Please set an Auth method in your settings", "permanent", "api_key_env"),
        ("ModelNotFoundError: gemini-9", "permanent", "check this node's model"),
        ("Unknown argument: skip-trust", "permanent", "swarm-tui doctor"),
    ],
)
async def test_what_a_cli_says_as_it_dies_is_sorted_and_given_its_cure(said, kind, part):
    install("gemini", f"sys.exit({said!r})")
    error = await failure(node(agent="gemini"))

    assert error.kind == kind
    assert part in str(error) and str(error).endswith(said)


async def test_a_used_up_subscription_inside_exit_0_is_a_limit_with_its_reset():
    events = [
        {
            "type": "rate_limit_event",
            "rate_limit_info": {"status": "rejected", "resetsAt": time.time() + 5 * HOUR},
        },
        {
            "type": "result",
            "subtype": "success",
            "is_error": True,
            "api_error_status": 429,
            "result": "No more.",
        },
    ]
    install("claude", f"print({chr(10).join(map(json.dumps, events))!r})")
    error = await failure(node(agent="claude"))

    assert error.kind == "limit"
    assert 4 * HOUR < error.retry_after <= 5 * HOUR


@pytest.mark.parametrize(
    ("said", "seconds"),
    [
        ("Your quota will reset after 3h12m5s.", 3 * HOUR + 725),
        ("try again in 2 days, 1 hour and 30 minutes", 49.5 * HOUR),
        ("Please retry in 250ms", 0.25),
        ("You've hit your limit · resets 3pm (Europe/Berlin)", 2 * HOUR),
        ("resets 9:30am (Nowhere/Land)", 21.5 * HOUR),
        ("try again at Jan 1st, 2027 12:00 PM.", 7 * 24 * HOUR),
        ("resets Feb 31, 3pm", None),
        ("try again later", None),
    ],
)
def test_a_reset_time_is_read_from_a_clis_own_words(said, seconds):
    assert seconds_until_reset(said, NOON) == seconds


@pytest.mark.parametrize(
    ("result", "stderr", "kind", "overloaded"),
    [
        (
            {"status": "SUCCESS", "response": "Half an", "finished_reason": "print_timeout"},
            "",
            "cut_off",
            False,
        ),
        ({"status": "ERROR"}, 'AGY_ERROR: {"error_code": 503}', "transient", True),
        ({"status": "ERROR", "error": "Individual quota reached."}, "AGY_ERROR: {}", "limit", False),
    ],
)
async def test_agy_is_judged_by_its_finish_reason_and_its_error_line(result, stderr, kind, overloaded):
    event = json.dumps({"event": "result", "result": result})
    install("agy", f"print({event!r}); print({stderr!r}, file=sys.stderr); sys.exit(3)")
    error = await failure(node(agent="agy"))
    assert (error.kind, error.overloaded) == (kind, overloaded)
