"""The free-choice task's exported table."""

from app.steps import Column
from app.tasks.choices.points import DESIGN, HIDDEN, POINTS, RESPONSE_TIME, TOTAL, TRIAL
from app.tasks.free_choice.designs import ARMS, POINTS_PER_REWARD

TABLE = "task-freechoice"
REWARD_UNITS = f"{POINTS_PER_REWARD} points"

COLUMNS = (
    TRIAL,
    Column("block", "Block number, from 1; each block has new symbols"),
    DESIGN,
    Column("free", "The first choice", coding="0 the fixed option, 1 the free option"),
    Column("arm", "The bandit played; a and b make up the free option", coding=", ".join(ARMS)),
    Column("reward", "What the bandit played paid", units=REWARD_UNITS),
    *(
        Column(f"reward_{arm}", f"Arm {arm}'s outcome; empty unless shown", units=REWARD_UNITS)
        for arm in ARMS
    ),
    *(
        Column(f"mean_{arm}", f"Arm {arm}'s true mean reward in this block", units=REWARD_UNITS)
        for arm in ARMS
    ),
    *(Column(f"symbol_{arm}", f"The picture on arm {arm}") for arm in ARMS),
    Column("free_side", "Where the free option was shown", coding="left, right"),
    Column("arm_side", "Where the bandit played was shown", coding="left, right"),
    Column("option_rt", f"First choice. {RESPONSE_TIME.meaning}", units="ms"),
    Column("arm_rt", f"Second choice. {RESPONSE_TIME.meaning}", units="ms"),
    POINTS,
    TOTAL,
    HIDDEN,
)
