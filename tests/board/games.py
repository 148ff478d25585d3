"""Random boards, with targets that may be closed or absent."""

from hypothesis import strategies as st

from tests.board.replies import NOOP, create, merge, on

_numbers = st.integers(1, 4)
_creates = st.builds(create, st.sampled_from("abc"), st.sampled_from(["idea", "risk", "question"]))
_replies = st.one_of(
    _creates,
    st.builds(on, st.sampled_from(["reinforce", "object"]), _numbers),
    st.builds(on, st.sampled_from(["reinforce", "object", "resolve"]), _numbers),
    st.builds(merge, _numbers, _numbers),
    st.just(NOOP),
)
games = st.builds(
    lambda first, rest: [first, *rest],
    st.tuples(_creates, _creates, _creates),
    st.lists(st.tuples(_replies, _replies, _replies), min_size=1, max_size=7),
)
