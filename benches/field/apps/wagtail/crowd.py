"""Adds events that no task is about. Some share a name or a venue with those that the tasks change."""
import datetime

import django

django.setup()

from museum.models import EventPage, Venue
from wagtail.models import Page

EVENTS = [("Moths by Lamplight", "2025-11-07", "Glasshouse"), ("Pond Dipping", "2025-08-23", "Boathouse"), ("Bat Walk", "2025-07-18", "Boathouse Lawn")]
programme = Page.objects.get(slug="programme")
for title, date, venue in EVENTS:
    event = EventPage(title=title, date=datetime.date.fromisoformat(date), venue=Venue.objects.get(name=venue), description="<p>Details to follow.</p>")
    programme.add_child(instance=event).save_revision().publish()
