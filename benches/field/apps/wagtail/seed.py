"""Seeds the site of a made-up museum, with near-twins around each task's target."""
import datetime

import django

django.setup()

from django.contrib.auth.models import Group, User
from museum.models import ArticlePage, EventPage, Venue
from wagtail.models import Page, Site

PEOPLE = {"odile": "Odile Marsh", "imke": "Imke Voss", "imre": "Imre Vass", "tobias": "Tobias Quill"}
VENUES = {"Boathouse": 30, "Boathouse Lawn": 80, "Glasshouse": 60, "Lecture Room": 45, "North Gallery": 120, "North Gallery Annex": 25}
# A state is "live", "draft", or "edited": live, with a newer draft.
EVENTS = [
    ("Moths by Lamplight", "2025-05-16", "Glasshouse", "live"),
    ("Moths by Lamplight", "2025-09-12", "Glasshouse", "live"),
    ("Moths by Lamplight for Families", "2025-09-13", "Glasshouse", "live"),
    ("Moths by Lantern Light", "2025-09-19", "Lecture Room", "draft"),
    ("Pond Dipping", "2025-06-28", "Boathouse", "live"),
    ("Pond Dipping", "2025-07-12", "Boathouse", "live"),
    ("Pond Dipping for Schools", "2025-07-15", "Boathouse Lawn", "live"),
    ("Build a Coracle", "2025-07-05", "Boathouse", "live"),
    ("Build a Coracle: Launch Day", "2025-08-02", "Boathouse", "live"),
    ("Knots and Nets", "2025-07-19", "Boathouse", "draft"),
    ("Knots and Nets for Beginners", "2025-07-26", "Boathouse", "live"),
    ("River Songs", "2025-07-31", "Boathouse", "live"),
    ("River Songs Picnic", "2025-07-20", "Boathouse Lawn", "live"),
    ("Drawing Ferns", "2025-07-09", "Glasshouse", "live"),
    ("Drawing Fossils", "2025-08-13", "North Gallery", "edited"),
    ("Meet the Curator", "2025-06-04", "Lecture Room", "live"),
    ("Meet the Conservator", "2025-07-02", "North Gallery Annex", "live"),
    ("Autumn Seed Swap", "2025-10-04", "Boathouse Lawn", "live"),
]
NEWS = [
    ("Roof repairs begin", "imke", "live"), ("Roof repairs: an update", "imke", "edited"), ("Roof repairs finished", "imre", "edited"),
    ("A new fern for the Glasshouse", "imke", "edited"), ("New ferns for the Glasshouse", "imke", "draft"),
    ("Volunteers wanted", "tobias", "live"), ("Volunteers wanted for summer", "imke", "edited"),
    ("The otter is back", "imre", "live"), ("The otters are back", "imke", "live"),
    ("Annual report 2023", "odile", "live"), ("Annual report 2024", "tobias", "edited"),
    ("The cafe reopens", "imke", "edited"), ("The cafe's winter menu", "imre", "draft"),
    ("A fossil found in the car park", "imke", "edited"), ("Our oldest map, restored", "imke", "draft"),
]
VISIT = [("Opening hours", "imke", "edited"), ("Getting here", "tobias", "live"), ("Tickets", "odile", "live"),
         ("Tickets for groups", "odile", "live"), ("Access", "imre", "live")]
SCHOOLS = [("Tickets", "tobias", "live"), ("Teachers' packs", "tobias", "draft")]

users = {}
for username, name in PEOPLE.items():
    first, last = name.split()
    users[username] = User.objects.create_user(username, f"{username}@example.test", first_name=first, last_name=last)
    users[username].groups.add(Group.objects.get(name="Editors"))
chief = users["odile"]
chief.is_superuser = True
chief.set_password("fern-frond-88")
chief.save()
venues = {name: Venue.objects.create(name=name, seats=seats) for name, seats in VENUES.items()}


def add(parent: Page, page: Page, owner: str, state: str) -> Page:
    page.owner, page.live = users[owner], False
    parent.add_child(instance=page)
    revision = page.save_revision(user=page.owner, log_action=True)
    if state != "draft":
        revision.publish(user=chief)
    page.refresh_from_db()
    if state == "edited":
        page.search_description = f"{page.title}, at Fernhollow Museum."
        page.save_revision(user=page.owner, log_action=True)
    return page


def article(parent: Page, title: str, owner: str = "odile", state: str = "live") -> Page:
    return add(parent, ArticlePage(title=title, body=f"<p>{title}. Ask at the front desk to learn more.</p>"), owner, state)


# Wagtail's welcome page goes, and its site with it.
Page.objects.get(depth=2).delete()
home = article(Page.get_first_root_node(), "Fernhollow Museum")
Site.objects.create(hostname="127.0.0.1", port=8809, root_page=home, is_default_site=True)
for section, articles in {"Visit": VISIT, "Schools": SCHOOLS, "News": NEWS}.items():
    parent = article(home, section)
    for each in articles:
        article(parent, *each)
programme = article(home, "Programme")
for title, date, venue, state in EVENTS:
    description = f"<p>Join our guides for <b>{title}</b>.</p><p>All equipment is provided.</p>"
    add(programme, EventPage(title=title, date=datetime.date.fromisoformat(date), venue=venues[venue], description=description), "tobias", state)
