//! Runs `docs/recipes.md`: each `sh` block must print the lines of the `text` block after it.

use std::fs;

use serde_json::json;

use crate::support::{Eref, Received, Response, Running, Site, repository};

const ADDRESS: &str = "<form method=post><label>收货人 <input></label>
    <label>地区 <select><option>华东<option>华南</select></label>
    <label><input type=checkbox> 设为默认</label> <button>保存</button></form>";
const PRODUCTS: &str =
    "<h1>茶</h1><table><thead><tr><th>商品<th>价格<tbody><tr><td>绿茶<td>38<tr><td>红茶<td>45</table>";
const ORDERS: &str = "<h1>订单</h1><script>fetch('/api/orders?offset=0&limit=2')</script>";

fn orders_api(request: &Received) -> Response {
    if !request.header("cookie").is_some_and(|cookies| cookies.contains("shop=ada")) {
        return Response::html("").status(401);
    }
    let numbers: Vec<usize> = request.query.split(['=', '&']).filter_map(|part| part.parse().ok()).collect();
    let orders: Vec<_> = (101..=103).skip(numbers[0]).take(numbers[1]).map(|id| json!({"id": id})).collect();
    Response::json(json!({"orders": orders, "total": 3}))
}

#[test]
fn every_recipe_prints_what_the_page_shows() {
    let shop = Site::new()
        .page("/address", ADDRESS)
        .page("/products", PRODUCTS)
        .route("/orders", |_| Response::html(ORDERS).header("Set-Cookie", "shop=ada; HttpOnly"))
        .route("/api/orders", orders_api);
    let eref = Eref::shared().env("SHOP", shop.url(""));

    let page = fs::read_to_string(repository("docs/recipes.md")).unwrap();
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    assert!(blocks.len() >= 6);
    for pair in blocks.chunks(2) {
        let script = format!("eref() {{ \"$EREF\" \"$@\"; }}{}", pair[0].strip_prefix("sh").unwrap());
        let output = Running::start(eref.program("sh").args(["-ec", &script])).finish();
        assert_eq!(output.status, 0, "{script}\n{output}");
        for line in pair[1].strip_prefix("text\n").unwrap().lines() {
            assert!(output.stdout.contains(line), "no {line} in:\n{output}");
        }
    }
    assert!(shop.requests().iter().all(|request| request.method == "GET"), "the form was submitted");
}
