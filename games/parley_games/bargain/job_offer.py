"""The case `job-offer`.

Salary and start date are opposed. Days at home and training matter more to the candidate, and the signing
bonus to the recruiter, so those can be traded. Both want the same team, though neither knows it.
"""

from parley_protocol.bargain import BargainScenario

# Each option, with the recruiter's points and the candidate's.
_TERMS = {
    "Salary": {
        "58,000": (28, 0),
        "61,000": (21, 7),
        "64,000": (14, 14),
        "67,000": (7, 21),
        "70,000": (0, 28),
    },
    "Signing bonus": {"None": (36, 0), "2,000": (24, 3), "4,000": (12, 6), "6,000": (0, 9)},
    "Days at home": {"None": (9, 0), "1 a week": (6, 10), "2 a week": (3, 20), "3 a week": (0, 30)},
    "Training": {"None": (5, 0), "Short courses": (3, 6), "Paid diploma": (0, 11)},
    "Start": {"In 2 weeks": (10, 0), "In 6 weeks": (5, 5), "In 10 weeks": (0, 10)},
    "Team": {"Billing": (0, 0), "Forecasting": (12, 12), "Field service": (6, 6)},
}

_RECRUITER = """\
You hire for a regional water company, and have a data analyst's post to fill. The interviews are over, \
and this candidate was the best. What is left is to agree on the terms.

A signing bonus comes out of this year's budget, which is nearly spent, so it hurts even more than salary. \
Days at home and training cost you little. An early start would help. The forecasting team is the one most \
short of people.

If you can't agree, you will hire the runner-up, which is worth 40 points to you."""

_CANDIDATE = """\
You are a data analyst, and a regional water company wants to hire you. The interviews are over. What is \
left is to agree on the terms with its recruiter.

The office is an hour and a half from your home, so days at home matter even more to you than salary. You \
would like to earn a diploma, and to have a break before you start. A signing bonus is pleasant, but no \
more. Forecasting is the work that you enjoy.

If you can't agree, you will stay in your present job, which is worth 40 points to you."""

JOB_OFFER_CASE = BargainScenario(
    issues={issue: tuple(options) for issue, options in _TERMS.items()},
    points={
        seat: {
            issue: {option: pair[side] for option, pair in options.items()}
            for issue, options in _TERMS.items()
        }
        for side, seat in enumerate("AB")
    },
    reserve={"A": 40, "B": 40},
    discount={"A": 1.0, "B": 1.0},
    roles={"A": "Recruiter", "B": "Candidate"},
    briefs={"A": _RECRUITER, "B": _CANDIDATE},
    name="job-offer",
)
