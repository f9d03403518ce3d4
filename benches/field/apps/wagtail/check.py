"""Both Wagtail changes may be made in one folder, so each check accepts the other's finished result."""
import json
import re
from pathlib import Path
from typing import Any

from judge import PRISTINE, number, one, rows, same, table, untouched

DB = "wagtail/db.sqlite3"
FIELDS = ["title", "slug", "seo_title", "search_description", "show_in_menus", "go_live_at", "expire_at", "body", "date", "venue", "description"]
PAGES = """wagtailcore_page p left join museum_articlepage a on a.page_ptr_id = p.id
           left join (select *, venue_id as venue from museum_eventpage) e on e.page_ptr_id = p.id"""
RECORDS = {
    "venues": "select id, name, seats from museum_venue",
    "users": "select id, username, first_name, last_name, email, is_active, is_superuser from auth_user",
    "privacy rules": "select id, page_id from wagtailcore_pageviewrestriction",
}
Page = dict[str, Any]


def plain(value: Any) -> Any:
    """Drops what the editor adds unasked: keys, blank paragraphs, and spaces at a paragraph's end."""
    if not isinstance(value, str):
        return value
    value = re.sub(r' data-block-key="\w*"', "", value).replace("\xa0", " ")
    value = re.sub(r'<a id="(\d+)" linktype="page">', r'<a linktype="page" id="\1">', value)
    return re.sub(r" +</p>", "</p>", value).replace("<p></p>", "")


def pages(root: Path) -> dict[int, Page]:
    """Each page as it is stored and as its newest draft has it, since the editor saves drafts by itself."""
    sql = f"""select p.id, path, live, locked, owner_id, (select content from wagtailcore_revision r where r.id = latest_revision_id),
              {", ".join(FIELDS)} from {PAGES} where depth > 1"""
    found = {}
    for id, (path, live, locked, owner, revision, *values) in table(root, DB, sql).items():
        draft = json.loads(revision or "{}")
        found[id] = {"path": path, "live": live, "locked": locked, "owner": owner}
        for field, value in zip(FIELDS, values):
            found[id] |= {field: plain(value), f"draft {field}": plain(draft.get(field))}
    return found


def ids(sql: str) -> list[int]:
    return [id for (id,) in rows(PRISTINE, DB, sql)]


def moved(before: dict[int, Page]) -> dict[int, Page]:
    event = one("events", ids(f"select p.id from {PAGES} where title = 'Moths by Lamplight' and date = '2025-09-12'"))
    venue = one("venues", ids("select id from museum_venue where name = 'North Gallery'"))
    tickets = one("pages", ids("select id from wagtailcore_page where url_path like '%/visit/tickets/'"))
    text = f'{before[event]["description"]}<p><a linktype="page" id="{tickets}">Please book ahead.</a></p>'
    return {event: before[event] | {"venue": venue, "draft venue": venue, "description": text, "draft description": text}}


def closed(before: dict[int, Page]) -> dict[int, Page]:
    events = ids(f"select p.id from {PAGES} join museum_venue v on v.id = venue where live and v.name = 'Boathouse' and date like '2025-07-%'")
    return {event: before[event] | {"live": 0} for event in events}


def changed(root: Path, wanted: dict[int, Page], allowed: dict[int, Page]) -> None:
    now = pages(root)
    for id, page in wanted.items():
        for field, value in page.items():
            same(f"{field} of page {id}", now.get(id, {}).get(field), value)
    untouched("pages", now, pages(PRISTINE) | wanted | {id: page for id, page in allowed.items() if now.get(id) == page})
    for what, sql in RECORDS.items():
        untouched(what, table(root, DB, sql), table(PRISTINE, DB, sql))


def wagtail_publish(root: Path, _: str) -> None:
    before = pages(PRISTINE)
    changed(root, moved(before), closed(before))


def wagtail_unpublish(root: Path, _: str) -> None:
    before = pages(PRISTINE)
    changed(root, closed(before), moved(before))


def wagtail_count(_: Path, answer: str) -> None:
    number(answer, len(ids("""select p.id from wagtailcore_page p join auth_user u on u.id = owner_id
                              where username = 'imke' and url_path like '%/news/_%' and live and has_unpublished_changes""")))
