from swarm_tui.domain.countdown import Countdown
from swarm_tui.domain.node import Progress


def test_the_time_left_follows_the_pace_so_far():
    now = 0
    countdown = Countdown(lambda: now)
    assert countdown.words(Progress("Downloading", 0, 1_000_000_000)) == "0% of 1,000 MB"
    now = 10
    assert (
        countdown.words(Progress("Downloading", 400_000_000, 1_000_000_000))
        == "40% of 1,000 MB, about 15 s left"
    )
    now = 600
    assert countdown.words(Progress("Downloading", 500_000_000, 1_000_000_000)).endswith("about 10 min left")
    assert countdown.words(Progress("Loading")) == ""
