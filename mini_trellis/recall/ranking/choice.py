"""Choosing the units of a passage that answer the query best, within a number of characters."""

from bisect import bisect_right

from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.core import cues
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.terms import Term
from mini_trellis.recall.ranking.candidates import Candidate, Presence
from mini_trellis.recall.ranking.units import Unit

GAP = " … "

_JOURNAL_FIELDS = ("**Date**", "**Task**", "**Branch**", "**Package**", "<!--")  # the hit says these already
_REFERRING_BACK = ("This ", "That ", "These ", "It ", "They ", "这", "它")  # such a sentence needs the one before it
_LONGEST_LEAD_IN = 120
_LEAST_PULL = 1e-6


def without_fields(units: list[Unit], candidate: Candidate) -> list[Unit]:
    """Drops the lines of a journal entry that only repeat what the hit says, unless they match."""
    terms = terms_by_unit(units, candidate)
    return [
        unit for unit, own in zip(units, terms, strict=True) if own or not unit.text.startswith(_JOURNAL_FIELDS)
    ] or units


def terms_by_unit(units: list[Unit], candidate: Candidate) -> list[Presence]:
    """Returns the terms that each unit has."""
    starts, terms = [unit.start for unit in units], [Presence() for _ in units]
    for term, spans in candidate.spans.items():
        for start, _, form_weight in spans:
            if (number := bisect_right(starts, start) - 1) >= 0 and start < units[number].end:
                terms[number][term] = max(form_weight, terms[number].get(term, 0.0))
    return terms


def choose(units: list[Unit], candidate: Candidate, room: int) -> list[int]:
    """Returns the best unit's number, then those that add most: new terms, or nearness to what is shown."""
    terms, factors = terms_by_unit(units, candidate), _factors(units, candidate)
    seen: set[Term] = set(candidate.labelled)  # the hit names its section already
    worth = [_worth(own, seen) * factor for own, factor in zip(terms, factors, strict=True)]
    pull = _first_pull(units, candidate, worth)
    chosen: list[int] = []
    left, lead = list(range(len(units))), None
    while ready := [each for each in left if not chosen or _may_add(each, units, chosen)]:
        number = max(ready, key=lambda each: (worth[each] + pull[each], -each))
        left.remove(number)
        touching = (number - 1 in chosen) + (number + 1 in chosen)
        cost = len(units[number].text) + (len(GAP) - 2 * touching if chosen else 0)
        if chosen and (cost > room or not (pull[number] or terms[number])):
            continue
        room -= cost
        chosen.append(number)
        if number == lead:
            continue
        strength = worth[number] + pull[number]
        for other in (number + 1, number - 1):
            if 0 <= other < len(units):
                is_referred_to = other < number and units[number].text.startswith(_REFERRING_BACK)
                share = weights.PULL * (2 if is_referred_to else 1)
                pull[other] = max(pull[other], strength * share * min(factors[other], 1) + _LEAST_PULL)
        if len(chosen) == 1 and (lead := _lead_in(units, number)) is not None:
            pull[lead] = strength + 1
        if not seen.issuperset(terms[number]):
            seen.update(terms[number])
            worth = [_worth(own, seen) * factor for own, factor in zip(terms, factors, strict=True)]
    return chosen


def _worth(terms: Presence, seen: set[Term]) -> float:
    return sum([term.weight * each * (weights.SAYS_LITTLE if term in seen else 1) for term, each in terms.items()])


def _factors(units: list[Unit], candidate: Candidate) -> list[float]:
    """Returns what each unit's terms count for: more in a phrase, less in a heading or a remark."""
    is_agents = isinstance(candidate.passage, TurnPassage) and candidate.passage.role != "user"
    factors = []
    for number, unit in enumerate(units):
        is_exact = any(unit.start <= span.start < unit.end for span in candidate.phrases.values())
        says_little = _is_heading(unit, number) or unit.text.startswith(_JOURNAL_FIELDS)
        says_little |= is_agents and not unit.block and cues.is_intention(unit.text)
        factors.append((2 if is_exact else 1) * (weights.SAYS_LITTLE if says_little else 1))
    return factors


def _first_pull(units: list[Unit], candidate: Candidate, worth: list[float]) -> list[float]:
    """Returns the pull on each unit before any is chosen: on the text under a heading, and on a stated cause."""
    pull = [0.0] * len(units)
    if _is_heading(units[0], 0) or not candidate.spans:
        pull[min(1, len(units) - 1) if _is_heading(units[0], 0) else 0] = worth[0] * 2 + 0.01
    best = max(worth)
    if isinstance(candidate.passage, TurnPassage):
        for number, unit in enumerate(units):
            if not unit.block and cues.explains(unit.text):
                pull[number] += best * weights.PULL + 0.02
    return pull


def _may_add(number: int, units: list[Unit], chosen: list[int]) -> bool:
    """Tells whether a unit keeps code whole: lines with others left out between them would read as another program."""
    block = units[number].block
    shown = [each for each in chosen if units[each].block == block] if block else []
    return not shown or number - 1 in shown or number + 1 in shown


def _lead_in(units: list[Unit], number: int) -> int | None:
    """Returns a row's table header or an item's introduction, without which "Never do this:" would be lost."""
    mark, first = units[number].text[0], number
    if units[number].block or mark not in "|-*+":
        return None
    while first and units[first - 1].text[0] == mark:
        first -= 1
    lead = first if mark == "|" else first - 1
    if not 0 <= lead < number or len(units[lead].text) > _LONGEST_LEAD_IN:
        return None
    return lead if mark == "|" or units[lead].text.rstrip("*").endswith((":", "：")) else None


def _is_heading(unit: Unit, number: int) -> bool:
    return number == 0 and not unit.block and unit.text.startswith("#")
