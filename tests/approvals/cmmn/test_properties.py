"""Seeded random models under random operations."""

import json
from random import Random

import pytest

from approvals import cmmn
from tests.approvals.cmmn.drawing import listener, milestone, model, stage, task

ENDED = ("completed", "terminated")
VERBS = ["complete"] * 6 + ["start", "occur", "plan", "resume", "reactivate"] * 2
VERBS += ["disable", "reenable", "terminate", "suspend", "fault", "reenter", "reenter", "update"]
EVENTS = {task: ["complete", "complete", "start", "exit", "fault"], stage: ["complete", "start", "exit"]}


def random_model(random):
    kinds = {name: random.choice([task, task, task, stage, stage, milestone, listener]) for name in "ABCDEFGHI"}
    unused = list(kinds)

    def sentries(chance):
        parts = [f"{name}.{random.choice(EVENTS.get(kind, ['occur']))}" for name, kind in kinds.items()] + ["if x"]
        return [" & ".join(random.sample(parts, random.randint(1, 2))) for _ in range(2) if random.random() < chance]

    def draw():
        name = unused.pop()
        options = {rule: random.random() < 0.2 for rule in ("manual", "required", "repeat", "offered")}
        if kinds[name] is stage:
            inside = [draw() for _ in range(random.randint(1, 3)) if unused]
            return stage(name, *inside, auto=random.random() < 0.5, entry=sentries(0.2), leave=sentries(0.1), **options)
        return kinds[name](name, entry=sentries(0.3), leave=sentries(0.1), **options)

    return model(*[draw() for _ in kinds if unused])


def attempt(runtime, verb, item_id, x):
    before = runtime.dump()
    try:
        if verb == "update":
            runtime.update({"x": x})
        elif verb == "reenter":
            runtime.reenter([item_id])
        else:
            runtime.apply(verb, item_id)
    except (cmmn.IllegalTransitionError, cmmn.RunawayError):
        assert runtime.dump() == before


@pytest.mark.parametrize("seed", range(25))
def test_a_case_stays_consistent_and_a_reloaded_twin_stays_equal(seed):
    random = Random(seed)
    parsed = random_model(random)
    try:
        runtime = cmmn.Runtime.start(parsed, {}, gated=True)
    except cmmn.RunawayError:
        parsed = random_model(random)
        runtime = cmmn.Runtime.start(parsed, {}, gated=True)
    saved, trail = runtime.dump(), {}
    for _ in range(50):
        step = random.choice(VERBS), random.choice(list(parsed.items)), random.random() < 0.5
        twin = cmmn.Runtime.load(parsed, json.loads(json.dumps(saved)))
        attempt(runtime, *step)
        attempt(twin, *step)
        saved = runtime.dump()
        assert twin.dump() == saved
        assert runtime.case_state == "active"
        for transition in runtime.take_transitions():
            assert transition.source == trail.get(transition.instance)
            assert transition.source not in ENDED
            trail[transition.instance] = transition.target
        nodes = saved["instances"]
        assert list(trail.values()) == [node["state"] for node in nodes]
        assert all(node["state"] in ENDED or nodes[node["parent"]]["state"] not in ENDED for node in nodes[1:])
        runtime.update({})
        assert runtime.take_transitions() == [], "the case had not come to rest"
