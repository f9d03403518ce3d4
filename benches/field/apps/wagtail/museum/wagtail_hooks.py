from wagtail import hooks
from wagtail.admin.ui.tables import Column
from wagtail.admin.viewsets.pages import PageListingViewSet

from .models import EventPage


class Events(PageListingViewSet):
    model = EventPage
    icon = "date"
    menu_label = "Events"
    add_to_admin_menu = True
    columns = PageListingViewSet.columns + [Column("date", sort_key="date"), Column("venue")]


@hooks.register("register_admin_viewset")
def events() -> Events:
    return Events("events")
