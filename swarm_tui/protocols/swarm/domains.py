"""The seven domains: what each delivers, and who works on it."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator

from swarm_tui.kit import Record

DomainName = Literal["code", "skill-review", "writing", "slides", "design", "pm", "finance"]

# A group's name in lower case is its role.
INGEST, ANALYSIS, SYNTHESIS, REVIEW, REVISE = "ingest", "analysis", "synthesis", "review", "synthesis-revise"
DECOMPOSE, MAKER, BREAKER, FIXER = "decompose", "maker", "breaker", "maker-fix"
GROUPS = (INGEST, ANALYSIS, SYNTHESIS, REVIEW, REVISE, DECOMPOSE, MAKER, BREAKER, FIXER)
SENIOR = "senior-reviewer"
QUICK_CREW = {
    MAKER: "technical-writer-finding",
    BREAKER: "qa-reviewer-finding",
    FIXER: "technical-writer-finding-fix",
}
"""For --quick, in a domain that otherwise has no tasks."""


@dataclass(frozen=True)
class Domain:
    deliverable: str
    defaults: str
    """Persona ids, in the order of GROUPS. A domain that stops short runs no later group."""

    @property
    def personas(self) -> dict[str, str]:
        return dict(zip(GROUPS, self.defaults.split(), strict=False))

    @property
    def has_tasks(self) -> bool:
        """Without them, the work is done in Phase 2, and the senior reviewer always closes it."""
        return MAKER in self.personas


DOMAINS: dict[DomainName, Domain] = {
    "code": Domain(
        "a patch plan and its implementation",
        "business-analyst technical-analyst solution-architect senior-engineer solution-architect-reviser "
        "technical-lead code-maker code-breaker code-maker-fix",
    ),
    "skill-review": Domain(
        "findings on a skill or document, with a patch",
        "technical-documentation-auditor adversarial-reviewer review-plan-synthesizer plan-challenger "
        "review-plan-reviser",
    ),
    "writing": Domain(
        "structured prose",
        "audience-analyst content-analyst content-strategist senior-editor outline-reviser "
        "content-lead feature-writer copy-editor writer-fix",
    ),
    "slides": Domain(
        "an outline with talking points",
        "communications-strategist content-analyst content-strategist critical-stakeholder-reviewer "
        "outline-reviser content-lead slide-content-writer slide-quality-reviewer writer-fix",
    ),
    "design": Domain(
        "a brief, an interface spec and critique notes",
        "ux-researcher design-systems-analyst senior-ux-designer usability-and-accessibility-specialist "
        "strategist-reviser design-lead component-designer design-quality-reviewer component-designer-fix",
    ),
    "pm": Domain(
        "a plan with milestones, risks and acceptance criteria",
        "product-researcher business-analyst-pm senior-product-manager critical-stakeholder-reviewer "
        "strategist-reviser product-lead feature-writer product-spec-reviewer writer-fix",
    ),
    "finance": Domain(
        "a memo with assumptions, risks and a recommendation",
        "financial-data-analyst financial-investment-analyst portfolio-manager financial-reviewer "
        "strategist-reviser product-lead feature-writer financial-reviewer writer-fix",
    ),
}
DOMAIN_NAMES = {str(name): name for name in DOMAINS}


class Classified(Record):
    domain: Annotated[
        DomainName | None, BeforeValidator(lambda value: DOMAIN_NAMES.get(str(value).strip().lower()))
    ]
    deliverable: str | None = None
