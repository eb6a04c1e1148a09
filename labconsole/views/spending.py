"""What a run has used, in words."""

from labconsole import text
from labconsole.engine.run import Dataset


def spent(data: Dataset) -> list[str]:
    """Tokens, cost and any failed requests; nothing before the first request."""
    if not data.usage:
        return []
    used, cost = data.total, data.cost
    about = "about " if used.estimated else ""
    facts = [f"{about}{text.compact(used.tokens)} tokens", f"cost {about if cost else ''}{text.cost(cost)}"]
    if used.failed:
        facts.append(text.count(used.failed, "failed request"))
    return facts
