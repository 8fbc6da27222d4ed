"""The commands `check` and `advise`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from balancelab.api.advice import advise, check
from balancelab.cli import flags, terminal
from experiments.core.wording import listed, quoted_for_shell

if TYPE_CHECKING:
    from experiments.advice.advise import AdviseResult
    from experiments.advice.check import CheckResult
    from experiments.advice.finals import JudgedRuleSet


def add_check_arguments(parser: ArgumentParser) -> None:
    add_judging(parser)
    flags.add_output(parser)


def add_judging(parser: ArgumentParser) -> None:
    """The flags that `advise` has too."""
    flags.add_game(parser)
    flags.add_thresholds(parser)
    parser.add_argument("--tables", metavar="N", help="buyers' tables to draw; --games is for each")
    flags.add_depth(parser)
    flags.add_running(parser)


def judging(args: Namespace) -> dict[str, Any]:
    """The keyword arguments that those flags give, beyond the shared ones."""
    thresholds = flags.pairs(args.threshold, "--threshold")
    return {"thresholds": thresholds, "tables": args.tables, "depth": args.depth}


def run_check(args: Namespace) -> None:
    """Judge one rule set, at your own table and at those of the people who will buy it."""
    flags.answer(args, partial(check, args.game, **judging(args)), describe_check)


def describe_check(result: "CheckResult") -> list[str]:
    lines = [*terminal.finding(result.finding), ""]
    if result.failed:
        lines.append("To find rules that pass, run the same with `balancelab advise`.")
    return [*lines, f"Repeat this run with --seed {result.seed}."]


def add_advise_arguments(parser: ArgumentParser) -> None:
    add_judging(parser)
    flags.add_with(parser, "ideas", "a rule of your own to try too, with its wording.KEY if any")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--keep", metavar="KEY", help="settings that must not change", **several)
    parser.add_argument("--only", metavar="numbers", help="change numbers, and add no rule")
    parser.add_argument(
        "--want", metavar="GOAL", help="a goal that the advice must meet, as minutes=..3", **several
    )
    flags.add_output(parser, purpose="a settings file for the best rule set, or a .json for all")


def run_advise(args: Namespace) -> None:
    """Find the rule set to print: the gentlest that passes at buyers' tables."""
    to_json = bool(args.out) and args.out.lower().endswith(".json")
    out = None if to_json else args.out
    ideas = [flags.pairs(words, "--with") for words in args.ideas]
    wishes = {"keep": args.keep, "only": args.only, "want": flags.pairs(args.want, "--want")}
    options: dict[str, Any] = judging(args) | wishes
    options |= {"ideas": ideas, "out": out, "force": args.force}
    verb = partial(advise, args.game, **options)
    flags.answer(args, verb, partial(describe_advice, out=out), saves_json=to_json)


def describe_advice(result: "AdviseResult", out: str | None) -> list[str]:
    """The advice in full, each alternative's sentences and costs, and the lighter touches."""
    from experiments.advice.advise import NAMES, outcome

    lines = terminal.paragraph(result.headline)
    for name, candidate in zip(NAMES, result.candidates, strict=False):
        if candidate.rules:
            lines += ["", f"{name} (draft):" if candidate.result.draft else f"{name}:"]
            lines += _describe_candidate(candidate, in_full=name == NAMES[0])
    if smaller := [each for each in result.by_size if each is not result.candidates[0]]:
        lines += ["", "The best found with less change:"]
        for candidate in smaller:
            lines += terminal.paragraph(" ".join(candidate.sentences), f"  {candidate.size}: ")
            lines += terminal.paragraph(outcome(candidate), "    ")
    checks, character = result.finding.tables[:2]
    lines += ["", *terminal.table(checks), "", *terminal.table(character)]
    for note in result.finding.notes:
        lines += ["", *terminal.paragraph(note)]
    return [*lines, "", *_next_step(result, out), f"Repeat this run with --seed {result.seed}."]


def _describe_candidate(candidate: "JudgedRuleSet", in_full: bool) -> list[str]:
    lines = []
    for rule in candidate.rules:
        lines += terminal.paragraph(f'"{rule.replacement}"', "  - ")
        if in_full:
            lines += terminal.paragraph(rule.written, "      Was: ")
        if in_full and rule.example:
            lines += terminal.paragraph(rule.example, "      Example: ")
    if in_full and candidate.gains:
        lines += terminal.paragraph(" ".join(candidate.gains), "  Gains: ")
    if candidate.price:
        lines += terminal.paragraph(" ".join(candidate.price), "  Price: ")
    return lines + terminal.paragraph(" ".join(candidate.costs), "  Costs: ")


def _next_step(result: "AdviseResult", out: str | None) -> list[str]:
    if not out:
        return ["To save the first rule set, add --out final.toml."]
    best, file = result.candidates[0], quoted_for_shell(out)
    if best.fails:
        return [f"Wrote the first rule set to {out}. It is not yet fit to print."]
    if best.result.draft:
        return [f"Wrote the first rule set to {out}, as a draft. Next: balancelab check {file}"]
    lines = [f"Wrote the first rule set to {out}. Next: balancelab print {file}"]
    if guessed := result.as_written.measure:
        lines += terminal.paragraph(
            f"That rests on our guess at {listed(guessed)}. If yours differ, set them and run "
            "`balancelab advise` again before you print."
        )
    return lines
