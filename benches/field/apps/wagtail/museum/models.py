from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search import index
from wagtail.snippets.models import register_snippet


@register_snippet
class Venue(index.Indexed, models.Model):
    name = models.CharField(max_length=80)
    seats = models.PositiveIntegerField()

    search_fields = [index.SearchField("name"), index.AutocompleteField("name")]

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class ArticlePage(Page):
    body = RichTextField(blank=True)

    template = "page.html"
    content_panels = Page.content_panels + ["body"]


class EventPage(Page):
    date = models.DateField()
    venue = models.ForeignKey(Venue, on_delete=models.PROTECT, related_name="+")
    description = RichTextField()

    template = "page.html"
    content_panels = Page.content_panels + ["date", "venue", "description"]
    subpage_types = []
