"""What a run has used, in words."""

from labconsole import text
from labconsole.runs.dataset import Dataset


def spent(data: Dataset) -> list[str]:
    """Any failed requests, the tokens and the cost, which matters most; nothing before the first request."""
    if not data.usage:
        return []
    used, cost = data.total, data.cost
    about = "about " if used.estimated else ""
    failed = [text.count(used.failed, "failed request")] if used.failed else []
    paid = f"cost {about if cost else ''}{text.cost(cost)}"
    if data.plan.imported and data.plan.imported.played:
        paid = "played and paid for elsewhere"
    return [*failed, f"{about}{text.compact(used.tokens)} tokens", paid]
