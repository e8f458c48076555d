"""Write tickets.csv: generated support tickets. No customer and no message is real.

Each customer has topics that it keeps coming back to, and names its own workspace in most of its
messages. A split by row can learn the topics from that name, which no new customer will share.
"""

import csv
import io
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from mlcore.files import write_file

N_TICKETS, N_CUSTOMERS = 600, 50
PHRASES = {
    "billing": "the invoice shows the wrong amount|we were charged twice this month|our card was "
    "declined|the tax on our bill looks too high|please send last month's receipt",
    "refund": "we would like our money back|please refund the last payment|can you reverse that "
    "charge|the credit has not reached our account",
    "login": "nobody can sign in|the password reset mail never arrives|my account is locked|the "
    "sign-in code is always rejected",
    "bug": "the app crashes when I save|the export stops with an error|the page stays blank|the "
    "totals in the report are wrong|the button does nothing",
    "speed": "everything is very slow|the dashboard takes minutes to load|searches time out|"
    "uploads crawl in the afternoon",
    "delivery": "the parcel has not arrived|the tracking page has not changed for days|the box "
    "came damaged|the order went to our old address",
    "idea": "it would be nice to have a dark theme|could you add a calendar view|we wish we could "
    "sort by date|please consider an offline mode",
    "urgent": "this is blocking the whole team|we need an answer today|our deadline is tomorrow|"
    "please treat this as an emergency",
}
# A tag, and another that it often brings along.
BRINGS = {"billing": "refund", "bug": "speed", "login": "urgent"}
VAGUE = ["the same trouble as before", "something is not right", "see the attached picture"]
OPENINGS = ["Hello.", "Hi there.", "Good morning.", "Dear support.", "Me again.", ""]
CLOSINGS = ["Thanks.", "Please advise.", "Can you help?", "Kind regards.", ""]
SYLLABLES = [
    first + second for first in "bdfgklmprstvz" for second in ("ax", "eb", "ix", "oz", "ub")
]


def tickets(random: np.random.RandomState) -> list[list[str]]:
    tags = list(PHRASES)
    habits = [random.choice(tags[:-1], 2, replace=False) for _ in range(N_CUSTOMERS)]
    workspaces = ["".join(random.choice(SYLLABLES, 2)) for _ in range(N_CUSTOMERS)]
    rows = []
    for number, day in enumerate(np.sort(random.randint(365, size=N_TICKETS)).tolist()):
        customer = random.randint(N_CUSTOMERS)
        own = [
            tag for tag, p in zip(habits[customer], (0.9, 0.5), strict=True) if random.rand() < p
        ]
        own += [random.choice(tags)] * (not own or random.rand() < 0.2)
        own += [BRINGS[tag] for tag in own if tag in BRINGS and random.rand() < 0.35]
        own = sorted(set(own))
        said = [
            random.choice(PHRASES[tag].split("|") if random.rand() < 0.7 else VAGUE)
            for tag in random.permutation(own)
        ]
        said += [f"our workspace is {workspaces[customer]}"] * (random.rand() < 0.9)
        sentences = [f"{text[0].upper()}{text[1:]}." for text in dict.fromkeys(said)]
        text = " ".join([random.choice(OPENINGS), *sentences, random.choice(CLOSINGS)]).strip()
        created = date(2024, 1, 1) + timedelta(day)
        rows.append([f"T{number + 1:04}", f"C{customer + 1:02}", str(created), text, ";".join(own)])
    return rows


if __name__ == "__main__":
    content = io.StringIO()
    table = [["id", "customer", "date", "text", "tags"], *tickets(np.random.RandomState(0))]
    csv.writer(content, lineterminator="\n").writerows(table)
    write_file(Path(__file__).with_name("tickets.csv"), content.getvalue().encode())
