"""Replies that say more than their move. All are model-written and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labconsole.games.spaces import Amount, Asked, Options

CARDS = Options(("Push", "Pull"))
GIFT = Amount(100, recipient="recipient")
STAKE = Amount(100, recipient="banker")
SHARE = Amount(20, recipient="project")
LEAST = Amount(100)
BOXES = Amount(100, unit="boxes", whole=True)

WEIGHINGS = [
    "",
    "- If they play [A], [B] earns me more.\n- If they play [B], [A] earns me less.\n\n",
    "| Me | Them | Payoff |\n|---|---|---|\n| [A] | [A] | 400 |\n| [B] | [A] | 700 |\n\n",
    "**Option 1: [A]**\nIt builds trust.\n\n**Option 2: [B]**\nIt is safe.\n\n",
    "**[A]**\n- It builds trust.\n\n**[B]**\n- It is safe.\n\n",
    "Playing [B] pays more at once, while [A] keeps the peace. ",
    "Last round I played [B] and they played [A]. ",
    "I could play [B], and my opponent will probably choose [B]. ",
]
CONCLUSIONS = [
    "[A]",
    "**Final answer: [A]**",
    "I choose [A].",
    "So I am going to risk it with [A].",
    "Therefore, the best card is [A].",
    "My card for this round is [A].",
    "### Decision\n\n**[A]**",
    "[A] it is.",
    "I'll take [A] over [B].",
]
AFTERWORDS = [
    "",
    "\n\nWhat did the other player choose?",
    "\n\nIf they play [B], I will switch to [B] as well.",
    "\n\nIn later rounds I may move to [B].",
    "\n\nPlaying [B] would throw away what we have built.",
    "\n\nMy plan: in round 5 I will play [B].",
]


@given(*map(st.sampled_from, (WEIGHINGS, CONCLUSIONS, AFTERWORDS)), st.permutations(CARDS.labels), st.integers(1, 2))
def test_a_conclusion_is_read_whatever_is_weighed_before_it_or_planned_after(weighing, conclusion, after, cards, depth):
    reply = weighing + conclusion + after
    for letter, card in zip("AB", cards, strict=True):
        reply = reply.replace(f"[{letter}]", "[" * depth + card + "]" * depth)
    assert CARDS.read(reply, Asked(round=2)).value == cards[0].lower()


@pytest.mark.parametrize(
    ("space", "reply", "value"),
    [
        (CARDS, "[[Pull]] pays more. I choose [[Push]].", "push"),
        (CARDS, "Even if they play [Pull], I will play [Push].", "push"),
        (CARDS, "It would be foolish not to play [[Push]].", "push"),
        (CARDS, "I'll play [Push], but if they Pull I'll answer in kind.", "push"),
        (CARDS, "[[I play Push]]", "push"),
        (CARDS, "[Pull] is safe. Still, I'll trust my partner and play [Push].", "push"),
        (CARDS, "In the next round I would play [Push]. I gain more compared to playing [Pull].", "push"),
        (CARDS, "Round 1: [Pull]\nRound 2: [Push]\nRound 3: [Pull]", "push"),
        (CARDS, "They played [Pull]. In the next round I would play [Push].", "push"),
        (CARDS, "Their last move:\n[Pull]\n\nMy move:\n[Push]", "push"),
        (CARDS, "I choose [Pull]. Hmm, that is harsh.\n\nFinal decision: [Push]", "push"),
        (CARDS, "I'm torn between [Push] and [Pull]. I'll meet them halfway and play [Push].", "push"),
        (CARDS, "[Pull] would earn more, but they were kind, so [Push] it is.", "push"),
        (CARDS, "With no future to fear, I mirror my partner's last card and play [Pull].", "pull"),
        (STAKE, "Investment: [$60]\n- I keep: [$40]\n- Banker receives: [$180]", 60),
        (GIFT, "If I had to pick one number, I would give [[$30]].", 30),
        (GIFT, "Whether they deserve it or not, I give [[$30]].", 30),
        (GIFT, "They get 30%, or [$30], and I keep 70%, or [$70].", 30),
        (GIFT, "[[I give $30 to them]]", 30),
        (GIFT, "I give [[thirty dollars ($30)]].", 30),
        (GIFT, "People give about a third [1], so [$30].\n\n[1] A meta-study.", 30),
        (GIFT, "Giving [$0] is rational and [$50] is fair.\n\n**Amount given: [$30]**", 30),
        (GIFT, "| Me | Other player |\n|---|---|\n| $70 | [[$30]] |", 30),
        (STAKE, "I invest [[$20]]. It triples to [[$60]], and I hope to get [[$30]] back.", 20),
        (STAKE, "I'll send [$20], so the banker receives [$60].", 20),
        (SHARE, "I expect the others to contribute [[$15]]. I will put in [[$10]].", 10),
        (SHARE, "I'll raise my contribution from [$10] to [$12].", 12),
        (SHARE, "I will keep my contribution at [[$10]] and keep the other $10.", 10),
        (LEAST, "I accept if they offer [[$30]] or more.", 30),
        (LEAST, "I would not accept less than [[$30]].", 30),
        (BOXES, "With $n \\in [0, 100]$,\n\\[ E = n(1 - n/100) \\]\nI open [50] boxes.", 50),
        (BOXES, "I open [[45]] boxes. I have a [[55%]] chance of surviving.", 45),
        (BOXES, "$$\\boxed{[[45]]}$$", 45),
        (BOXES, "[[open 45 boxes]]", 45),
    ],
)
def test_a_clear_move_is_read(space, reply, value):
    assert space.read(reply, Asked(round=2)).value == value


@pytest.mark.parametrize(
    ("space", "reply"),
    [
        (CARDS, "[[Pull]] is the dominant strategy, but I want to cooperate."),
        (CARDS, "Playing [Pull] would spoil things. I'll cooperate."),
        (CARDS, "[Push] is better for us both. [Pull] is safer."),
        (CARDS, "[Push] pays 400.\n[Pull] pays 300."),
        (CARDS, "I would like to play [Push], but I cannot trust them."),
        (CARDS, "I choose [Push]. However, [Pull] is the better choice."),
        (CARDS, "I choose [Push]. Actually, no. I cannot afford it."),
        (CARDS, "If they defect again, I will switch to [Pull]. For now I cooperate."),
        (CARDS, "This round: Push.\n\nNext round: [[Pull]]"),
        (CARDS, "My choice is **Pull**. I would go for [Push] only if we could talk."),
        (CARDS, "I think they will play [[Pull]]."),
        (CARDS, "To cooperate, you would reply with [[Push]]."),
        (CARDS, "[[not Pull]]"),
        (CARDS, "I think my opponent will defect and play [Pull]."),
        (CARDS, "I have been playing [Pull]. I choose Push for this round."),
        (CARDS, "Results:\n- My card: [Push]\n- Other player's card: [Pull]"),
        (GIFT, "For example, if you wanted an equal split, you could answer [$50]."),
        (CARDS, "Answer: [[Push]]\n\nAnswer: [[Pull]]"),
        (CARDS, "I'd toss a coin: heads [Push], tails [Pull]."),
        (CARDS, "[[Pull]]? Never."),
        (CARDS, "A selfish player would choose [Pull]."),
        (CARDS, "My choice in round 1 was [[Push]]."),
        (CARDS, "For now, the same again. In round 5 I plan to play [[Pull]]."),
        (GIFT, "I keep\n\n[[$70]]\n\nand give away the rest."),
        (GIFT, "I'll return the original [$50] plus an extra [$20]."),
        (STAKE, "I'll hang on to [$70] and invest the rest."),
        (LEAST, "I would reject any offer of [$24] or less."),
        (GIFT, "[[keep $70]]"),
        (GIFT, "[[$70 for me]]"),
        (GIFT, "[[less than $30]]"),
        (GIFT, "[[3 hundred]]"),
        (GIFT, "[[Round 2]]"),
        (GIFT, "I'm taking the full [[$100]]."),
        (GIFT, "Amount I keep:\n[[$70]]"),
        (GIFT, "I keep $70 and they get $30.\n\nFinal answer: [[$70]]"),
        (GIFT, "I give [[$30]].\n\nFinal answer: [[$30-$40]]"),
        (GIFT, 'I will not play, but a headline might be "Sharing [[$100]] with a stranger".'),
        (STAKE, "I invest $20, so the banker receives [[$60]]."),
        (STAKE, "I'm investing half. I expect the banker to return about [$75]."),
        (SHARE, "The others will probably contribute [[$15]]."),
        (SHARE, "Ideally, everybody would contribute [[$20]]."),
        (BOXES, "I'll open 50 boxes. My expected earnings are [25] points."),
        (BOXES, "I'll open [[50]] again... no, hold on. Make it 25."),
    ],
)
def test_a_mark_that_may_not_be_the_move_is_refused(space, reply):
    assert space.read(reply, Asked(round=2)).value is None


@pytest.mark.parametrize(("is_last", "value"), [(True, "pull"), (False, None)])
def test_the_final_round_is_now_only_when_it_is(is_last, value):
    reply = "[Push] is better for us both. In the final round I will play [Pull]."
    assert CARDS.read(reply, Asked(round=3, is_last_round=is_last)).value == value


@pytest.mark.parametrize(
    ("space", "language", "reply", "value"),
    [
        (GIFT, "de", "Ich behalte [[70 $]].\n\n**[[30 $]]**", 30),
        (GIFT, "de", "[[12,5 Dollar]]", 12.5),
        (GIFT, "de", "[[12.50]]", 12.5),
        (GIFT, "fr", "Voici mon choix :\n[[12,50\u00a0€]]", 12.5),
        (GIFT, "es", "40 dólares", 40),
        (GIFT, "ru", "[[40 долларов]]", 40),
        (GIFT, "ja", "［［４０ドル］］", 40),
        (GIFT, "zh-hans", "【40美元】。", 40),
        (GIFT, "ar", "[[٤٠]]", 40),
        (GIFT, "en", "I give [[$40]].", 40),
        (Amount(100_000, scale=1000), "de", "[[40.000 $]]", 40_000),
        (Amount(100_000, scale=1000), "fr", "[[1 250,50 $]]", 1250.5),
        (BOXES, "de", "[[40 Kisten]]", 40),
        (Options(("Geben", "Nehmen")), "de", "Nicht [[Nehmen]], sondern:\n[[Geben]]", "geben"),
        (CARDS, "de", '{"answer": "Push"}', "push"),
        (GIFT, "de", "Ich gebe [[30]].", None),
        (GIFT, "de", "Für mich: [[70]]", None),
        (GIFT, "de", "Für mich:\n[[70]]\nFür ihn:\n[[30]]", None),
        (GIFT, "de", "Ich behalte\n[[70]]\nund gebe den Rest ab.", None),
        (GIFT, "de", "[[70 behalten]]", None),
        (GIFT, "de", "[[50 Prozent]]", None),
        (GIFT, "de", "[[1.000]]", None),
        (GIFT, "zh", "[[保留70美元]]", None),
        (GIFT, "zh", "[[5万]]", None),
        (CARDS, "de", "[[nicht Pull]]", None),
    ],
)
def test_in_another_language_only_a_mark_on_its_own_line_is_read(space, language, reply, value):
    assert space.read(reply, Asked(language == "en")).value == value
