"""Adds orders that no task is about. Some go to customers whom the tasks name, and head their lists."""
import sqlite3

ORDERS = [("王芳", "北京", "台灯", 136.5, "done"), ("陈静", "南京", "保温杯", 89, "done"), ("李娜", "杭州", "机械键盘", 459, "paid")]
with sqlite3.connect("db.sqlite3") as db:
    for id, order in enumerate(ORDERS, 151):
        db.execute("""insert into shop_order (id, number, customer, city, product, amount, status, date, tracking, note)
                      values (?, ?, ?, ?, ?, ?, ?, '2025-04-10', '', '')""", (id, f"QH2025{id:04}", *order))
