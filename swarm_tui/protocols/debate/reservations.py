"""The guard behind the sign-off's form: an `agree` whose own reason holds something back is no backing.

It knows English only. In any language, the form's `condition` and `first_choice` decide.
"""

import re

_BACKS = (
    r"(?:agree|accept|approve|back|support|endorse|ship|merge|sign|recommend|stand behind|deploy|release)"
)
_FINE = rf"(?:{_BACKS}(?: it| this| that)?|yes|ok(?:ay)?|fine|acceptable|agreed|true)"
_IF = r"(?:if|once|when|after|with|for)"

_ABOUT_THE_VOTE = (
    rf"^\W*(?:only {_IF}|if|unless|provided|assuming|not until|not as|no[,.])(?!\w)",
    rf"\b{_FINE},? (?:but )?(?:only {_IF}|if|once|provided)\b",
    rf"\bI(?: \w+ly| still| myself)?(?:'d| would| will| do| can| could| am)? ?(?:not|never|n't)"
    rf" (?:\w+ )?(?:{_BACKS}|convinced|comfortable|sure|want|put|use|run)\b",
    rf"\b(?:won't|can't|cannot|(?:should|must) ?(?:not|n't)|^do not|^don't) (?:be )?{_BACKS}",
    r"\bI (?:\w+ly |still )?(?:disagree|object|oppose|refuse|reject it|doubt|defer|abstain|insist)\b",
    r"\bI(?:'d| would| still)+ (?:rather|prefer|block|veto)\b",
    r"\bI still (?:think|believe|hold|favou?r)\b",
    r"\b(?:reluctant\w*|under protest|outvoted|outnumbered|go(?:ing)? along|in principle|not what I)\b",
    r"\b(?:defer|yield|bow|giv\w+ way)\w* to (?:the |my )?(?:other|advisor|moderator|group|panel)",
    r"\bmy (?:own \w+|(?:\w+ )?preference|first choice) (?:remains|stays|is still|would(?: still)? be)\b",
    r"\b(?:on (?:the |one )?condition|conditional (?:on|upon)|contingent|my (?:one |only )?condition is)\b",
)
# About a statement of fact, these words mostly belong to the fact.
_ABOUT_THE_PLAN = (
    rf"\b(?:good|sound|safe|works|holds|right),? (?:only {_IF}|if|once)\b",
    rf"\b(?:{_FINE}|to go|proceed|go ahead),? (?:after|pending|as soon as)\b(?! all\b)",
    r"\b(?:the majority\b(?! of)|(?:can|could) live with|(?:not|n't) (?:block|stand in the way)\W*$)",
    r"\b(?:only if|unless|(?:as|so) long as|assuming|subject to)\b",
    r"(?<!the )\bprovid(?:ed|ing) (?:that|we|you|it|the)\b",
    r"\b(?:but|though|although|however|yet|except)\b.{0,200}?"
    r"(?:\b(?:must|needs?|ha(?:s|ve) to|should|only|not|never|first|before|until|wrong|unsafe)|n't)\b",
    r"\bbefore (?:it |this |we |any )?(?:ship|merg|releas|land|go)",
    r"\b(?:is an?|as an?) (?:blocker|deal.?breaker|prerequisite)\b",
    r"\b(?:(?:must|ha(?:s|ve) to|needs?) .{0,100}\bfirst\W*$|not (?:ready|shippable|acceptable)\b)",
)


def reservation_in(reason: str, about_the_plan: bool) -> str:
    """The reason from its first sentence that sets a condition, refuses or gives way. Empty if none does."""
    signs = "|".join(_ABOUT_THE_VOTE + _ABOUT_THE_PLAN if about_the_plan else _ABOUT_THE_VOTE)
    sentences = re.split(r"(?<=[.!?;]) ", reason.replace("’", "'"))
    for number, sentence in enumerate(sentences):
        if re.search(signs, sentence, re.IGNORECASE):
            return " ".join(sentences[number:])
    return ""
