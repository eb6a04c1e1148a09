"""The summary that `--json` prints. Fields are only ever added."""

from dataclasses import asdict
from typing import Any

from labconsole.design.cautions import cautions
from labconsole.design.plan import Cell, Fork, Plan
from labconsole.games.big_five import TRAITS
from labconsole.results import comparisons, dynamics, provenance
from labconsole.results.blind import guesses
from labconsole.results.branches import branch_sentence
from labconsole.results.cell import CellResult, cell_results
from labconsole.results.estimates import before_any_run
from labconsole.runs.run import Dataset
from labconsole.studies.mei import own_weight as weights
from labconsole.studies.mei import profiles
from labconsole.studies.sreedhar import arms as study
from labconsole.studies.wang.rationality import rationality
from labconsole.studies.wang.tactics import tactics

Json = dict[str, Any]


def _plain(value: Any) -> Json | None:
    return None if value is None else asdict(value)


def _origin(fork: Fork) -> Json:
    return {"run": str(fork.run), "cell": fork.cell, "subject": fork.subject, "round": fork.round}


def _planned(plan: Plan, cell: Cell) -> Json:
    return {
        "cell": cell.number,
        "model": cell.model,
        "game": cell.game,
        "conditions": cell.changes | plan.conditions(cell),
        "settings": provenance.settings_of(plan, cell),
        "target": cell.target,
        "subject_kind": cell.kind,
        "baseline_cell": cell.baseline,
    }


def plan_summary(plan: Plan) -> Json:
    return {
        "run": None,
        "status": "planned",
        "seed": plan.seed,
        "cells": [_planned(plan, cell) for cell in plan.cells],
        "notes": cautions(plan),
        "estimate": asdict(before_any_run(plan)),
        "tactics": [asdict(tactic) for tactic in tactics(plan)],
    }


def summary(data: Dataset, include_intervened: bool = False) -> Json:
    plan, results = data.plan, cell_results(data, include_intervened)
    from_baseline = comparisons.against_baseline(results)
    shares = comparisons.sensitivity(from_baseline)
    arms, used = study.arms(results), data.total
    return {
        "run": None if data.id is None else str(data.id),
        "status": data.status,
        "reason": data.reason or None,
        "title": plan.title,
        "seed": plan.seed,
        "fork": _origin(plan.fork) if plan.fork and plan.origin == "fork" else None,
        "requests": used.requests,
        "failed_requests": used.failed,
        "abandoned_requests": used.abandoned,
        "tokens": used.tokens,
        "cache_read_tokens": used.cache_read_tokens,
        "cache_write_tokens": used.cache_write_tokens,
        "cost": data.cost if plan.origin not in ("table", "import") else None,
        "estimated": bool(used.estimated),
        "notes": data.notes,
        "warnings": provenance.warnings(results),
        "skipped": data.skipped,
        "cells": [_cell(result) for result in results],
        "comparisons": {
            "baseline": [_comparison(c) for c in from_baseline],
            "humans": [_comparison(c) for c in comparisons.against_humans(results)],
            "models": [_comparison(c) for c in comparisons.between_models(results)],
        },
        "sensitivity": [asdict(share) | {"lambda": share.share} for share in shares],
        "sensitivity_tests": [
            {"groups": [a.group, b.group], **asdict(t)} for a, b, t in comparisons.sensitivity_tests(shares)
        ],
        "models": [_profile(profile) for profile in profiles.profiles(results)],
        "study": [asdict(arm) for arm in arms],
        "study_tests": [
            {
                "model": multi.model,
                "human_like": _plain(multi.human_like.against(single.human_like)),
                "strategies": _plain(multi.strategies["both"].against(single.strategies["both"])),
            }
            for multi, single in study.architecture_pairs(arms)
        ],
        "guesses": _plain(guesses(results)),
        "tactics": [asdict(tactic) for tactic in tactics(plan)] if plan.origin == "experiment" else [],
    }


def _cell(result: CellResult) -> Json:
    reference, humans = result.reference, result.humans or result.human_table("E")
    right, asked = result.checks
    cell = _planned(result.plan, result.cell) | {
        "valid": result.valid,
        "invalid": result.invalid,
        "dropped": result.dropped,
        "dropped_by_server": result.dropped_by_server,
        "drop_reasons": dict(result.drop_reasons),
        "failed_requests": result.failed_requests,
        "served": provenance.served_models(result),
        "hosts": provenance.hosts(result),
        "analysed": len(result.analysed),
        "intervened": result.intervened,
        "inferred": result.inferred,
        "invalid_share": result.invalid_share,
        "invalid_reasons": dict(result.problems),
        "partner_invalid": sum(record.partner_invalid for record in result.records),
        "suspected_truncation": result.truncated,
        "ended_early": {str(record.subject): record.reason for record in result.analysed if record.reason},
        "measure": result.measure.label,
        "n": result.sample.n,
        "mean": result.sample.mean,
        "sd": result.sample.sd,
        "humans": None,
        "no_baseline": reference.missing or None,
        "turing": _plain(result.turing),
        "wasserstein": result.distance,
        "comprehension": {"right": right, "asked": asked} if asked else None,
        "preferences": _preferences(profiles.cell_preferences(result)),
        "by_round": [asdict(point) for point in dynamics.by_round(result)],
        "by_history": [asdict(point) for point in dynamics.by_history(result)],
    }
    if humans and reference.tables:
        mean = None if result.traits else humans.mean
        cell["humans"] = {"n": humans.n, "mean": mean, "who": reference.tables.who, "caveats": reference.caveats}
    if result.cell.rules_name == "public-goods":
        cell["round_3"] = {"mean": result.in_round(3).mean, "turing": _plain(result.third_round)}
    if result.plan.fork:
        sample = next(iter(result.outcomes.values()))
        cell["branch"] = {"n": sample.n, "mean": sample.mean, "summary": branch_sentence(result)}
    if result.traits:
        cell["traits"] = {
            TRAITS[trait].lower(): {"mean": s.mean, "median": s.quantile(0.5), "percentile": result.percentile(trait)}
            for trait, s in result.traits.items()
        }
    return cell | (_budget(result) if result.measure.kind == "ccei" else {})


def _budget(result: CellResult) -> Json:
    def name(subject: int) -> str:
        return result.data.subject_names.get((result.cell.number, subject), str(subject))

    found = rationality(result)
    return {
        "ccei": {name(record.subject): record.ccei[-1] for record in result.analysed if record.ccei},
        "garp_violations": {name(subject): count for subject, count in found.violations.items()} if found else {},
        "worst_cycle": {"subject": name(found.worst_subject), "rounds": found.worst_cycle}
        if found and found.worst_cycle
        else None,
        "responsiveness": found and found.responsiveness,
        "random_choosers": found and {"mean": found.random_mean, "turing": _plain(found.random_turing)},
    }


def _preferences(found: profiles.Preferences | None) -> Json | None:
    if found is None:
        return None
    fits = [
        {"r": r, **asdict(found.logit[r]), "least_error_b": weights.best_weight(found.errors[r])} for r in found.logit
    ]
    return {"payoffs": asdict(found.payoffs), "weight": fits}


def _comparison(comparison: comparisons.Comparison) -> Json:
    return {
        "cell": comparison.result.cell.number,
        "against": comparison.other.cell.number if comparison.other else "humans",
        "outcome": comparison.outcome,
        "test": _plain(comparison.test),
        "p_holm": comparison.p_holm,
    }


def _profile(profile: profiles.Profile) -> Json:
    mean = profile.mean_turing
    errors = {r: profile.mean_errors(r) for r in weights.EXPONENTS}
    return {
        "model": profile.who,
        "games": [entry.result.cell.game for entry in profile.entries],
        "turing": mean and asdict(mean[0]) | {"human": asdict(mean[1])},
        "weight": [{"r": r, "least_error_b": weights.best_weight(e)} for r, e in errors.items() if e is not None],
    }
