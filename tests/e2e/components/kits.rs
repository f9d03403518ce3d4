//! Every form and table component of six kits. Each is set by one command, and judged by the kit's own model.

use serde_json::{Value, json};

use super::open;
use crate::support::{Eref, Site};

struct Kit {
    eref: Eref,
    _site: Site,
}

impl Kit {
    fn open(name: &str) -> Self {
        let (eref, site, _) = open(&format!("{name}-all.html"));
        Self { eref, _site: site }
    }

    /// Runs the steps, after which the kit's model must have each of the `expected` values.
    #[track_caller]
    fn sets(&self, steps: &str, expected: Value) {
        let reply = self.eref.ok(&["run", "--timeout=1m", steps]);
        assert!(!reply.contains("note: the "), "{reply}");
        let model = self.eref.eval("model()");
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&model[key], value, "{key}\n{reply}");
        }
    }

    #[track_caller]
    fn refuses(&self, step: &str, code: &str) {
        self.eref.fails(&["run", "--timeout=1m", step], code);
    }

    #[track_caller]
    fn shows(&self, texts: &[&str]) {
        // Whether a name is guessed does not matter here.
        let snapshot = self.eref.ok(&["snapshot", "--all"]).replace("[?", "[");
        for text in texts {
            assert!(snapshot.contains(text), "no {text} in\n{snapshot}");
        }
    }

    /// What element-plus, element-ui and Ant Design all have. `range` is the name of a range's first field.
    #[track_caller]
    fn works_a_desktop_form(&self, class: &str, range: &str) {
        self.sets(
            "fill input[名称] 绿茶; fill input[备注] 无糖; fill input[数量] 7; select combobox[联想] 华南
            select combobox[地区] 华南; select combobox[城市] 城市142; select combobox[远程] 城市77
            select combobox[标签] 红 蓝 红; select combobox[多城] 城市3 城市150
            select combobox[地址] 江苏 南京 鼓楼; select combobox[任一级] 江苏/苏州",
            json!({"name": "绿茶", "note": "无糖", "count": 7, "hint": "华南", "region": "华南", "city": "城市142",
                "remote": "城市77", "tags": ["红", "蓝"], "towns": ["城市3", "城市150"],
                "place": ["江苏", "南京", "鼓楼"], "level": ["江苏", "苏州"]}),
        );
        // The calendars open on today, so a day near it takes few turns.
        let day = self.eref.eval("new Date(Date.now() + 400 * 864e5).toISOString().slice(0, 8) + '01'");
        self.sets(
            &format!(
                "fill input[日期] 2031-03-28; fill input[只选日期] {day}; fill input[{range}] '2031-03-05 ~ 2031-04-09'
                fill input[时刻] '2031-03-28 09:30:15'; fill input[月份] 2031-04; fill input[时间] 09:30:15"
            ),
            json!({"day": "2031-03-28", "picked": day, "span": ["2031-03-05", "2031-04-09"],
                "moment": "2031-03-28 09:30:15", "month": "2031-04", "time": "09:30:15"}),
        );
        self.sets(
            &format!(
                "fill slider[音量] 65; fill css=.{class}-form-item:nth-child(20) 200-777; fill css=.{class}-rate 4
                check switch[加急]; fill 'css=.{class}-form-item:nth-child(23) [class*=color-picker]#1' '#336699'
                check checkbox[短信]; uncheck checkbox[邮件]; check radio[转账]; check radio[按月]
                check text=导出; check checkbox[乙]; click text=加入"
            ),
            json!({"volume": 65, "prices": [200, 777], "stars": 4, "rush": true, "colour": "#336699",
                "channels": ["短信"], "pay": "转账", "cycle": "按月", "rights": ["导出"], "members": ["乙"]}),
        );
        self.shows(&[
            "[地区]=\"华南\"",
            "[标签]=\"红, 蓝\"",
            "[地址]=\"江苏 / 南京 / 鼓楼\"",
            "[停用] disabled",
            "[日期]=\"2031-03-28\"",
            "[音量]=\"65\"",
            "[加急] checked",
        ]);
        self.refuses("select combobox[地区] 华北", "ELEMENT_DISABLED");
        self.refuses("select combobox[地址] 浙江", "VALUE_REJECTED");
        self.refuses("fill input[数量] 700", "VALUE_REJECTED");
        self.works_a_table();
    }

    /// Shutting a list or a calendar must leave the dialog around it open.
    #[track_caller]
    fn works_a_dialog(&self) {
        self.sets(
            "click button[编辑]; select combobox[仓库] 红 蓝; fill input[到货] 2031-03-28",
            json!({"stores": ["红", "蓝"], "due": "2031-03-28", "editing": true}),
        );
        self.sets("click button[完成]", json!({"editing": false}));
    }

    #[track_caller]
    fn works_a_table(&self) {
        self.sets(
            "hover text=更多; click text=归档; check \"xpath=(//tr[contains(., '李四')]/td[1])[1]\"; click text=删除 --in 王五",
            json!({"command": "归档", "rows": ["李四"], "removed": "王五"}),
        );
    }

    /// What element-plus and Ant Design have, and element-ui has not.
    #[track_caller]
    fn works_the_newer_controls(&self, first_box: &str) {
        self.sets(
            &format!("select combobox[长列表] 城市42; select combobox[部门] 后端; check radio[看板]; fill '{first_box}' 481739"),
            json!({"long": "城市42", "team": "后端", "view": "看板", "code": "481739"}),
        );
        self.shows(&["=***"]);
    }
}

#[test]
fn element_plus() {
    let kit = Kit::open("element-plus");
    kit.works_a_desktop_form("el", "期间");
    kit.works_the_newer_controls("input[请输入第 1 位 OTP 字符]");
    kit.sets("fill input[关键词] 茶; key Enter", json!({"words": ["茶"]}));
    kit.works_a_dialog();
}

#[test]
fn element_ui() {
    let kit = Kit::open("element-ui");
    kit.works_a_desktop_form("el", "开始");
    kit.sets(
        "select css=.el-pagination__sizes 20条/页; click text=金额",
        json!({"size": 20, "sort": "ascending"}),
    );
    kit.works_a_dialog();
}

#[test]
fn ant_design() {
    let kit = Kit::open("ant-design");
    kit.works_a_desktop_form("ant", "期间");
    kit.works_the_newer_controls("input[OTP Input 1]");
    kit.sets("select combobox[关键词] 茶; click text=金额", json!({"words": ["茶"], "sort": "ascending"}));
}

#[test]
fn layui() {
    let kit = Kit::open("layui");
    let [start, end] = [40, 100].map(|days| {
        let day = kit.eref.eval(&format!("new Date(Date.now() + {days} * 864e5).toISOString().slice(0, 10)"));
        day.as_str().unwrap().to_owned()
    });
    kit.sets(
        &format!(
            "fill input[名称] 绿茶; fill input[数量] 7; select combobox[地区] 华南; select combobox[城市] 城市142
            fill input[日期] 2031-03-28; fill input[只选日期] {start}; select input[期间] {start} {end}
            fill input[时刻] '2031-03-28 09:30:15'; fill input[月份] 2031-04; fill input[时间] 09:30:15"
        ),
        json!({"name": "绿茶", "count": "7", "region": "华南", "city": "城市142", "day": "2031-03-28", "picked": start,
            "span": format!("{start} - {end}"), "moment": "2031-03-28 09:30:15", "month": "2031-04", "time": "09:30:15"}),
    );
    kit.sets(
        "fill slider[音量] 65; fill slider[评分] 4; check switch[加急]; fill css=.layui-colorpicker '#336699'
        check checkbox[邮件]; check checkbox[短信]; check radio[转账]; check checkbox[导出]
        check checkbox[乙]; click css=.layui-transfer-active>button#1; fill text=10 15",
        json!({"volume": 65, "stars": 4, "rush": "on", "colour": "#336699", "mail": "on", "sms": "on", "pay": "转账",
            "rights": ["导出"], "members": ["乙"], "edited": "李四=15"}),
    );
    kit.shows(&["[地区]=\"华南\"", "[停用] disabled", "[邮件] checked", "[传真] disabled", "[评分]=\"4\""]);
    kit.refuses("select combobox[地区] 华北", "ELEMENT_DISABLED");
    kit.sets(
        "hover text=更多; click text=归档; check checkbox[] --in 李四; click text=删除 --in 王五",
        json!({"command": "归档", "rows": ["李四"], "removed": "王五"}),
    );
}

#[test]
fn vant() {
    let kit = Kit::open("vant");
    kit.sets(
        "select button[最新] 最热; fill input[名称] 绿茶; fill input[数量] 7; select input[地区] 华南; select input[城市] 城市142
        select input[区域] 江苏 南京 鼓楼; select button[地址] 江苏 南京 鼓楼; select input[地址] 浙江 宁波 海曙
        fill input[日期] 2031-03-28; fill input[时间] 09:30; fill input[只选日期] 2031-03-01; fill input[期间] '2030-11-05 ~ 2031-04-09'
        fill slider[音量] 65; fill css=.van-rate 4; check switch[加急]; check checkbox[短信]; check radio[转账]",
        json!({"order": "hot", "name": "绿茶", "count": 7, "region": "华南", "city": "城市142", "area": "江苏/南京/鼓楼",
            "place": "浙江/宁波/海曙", "day": "2031-03-28", "time": "09:30", "picked": "2031-03-01",
            "span": "2030-11-05 - 2031-04-09", "volume": 65, "stars": 4, "rush": true, "channels": ["邮件", "短信"], "pay": "转账"}),
    );
    kit.refuses("select input[城市] 城市999", "OPTION_NOT_FOUND");
    kit.refuses("check checkbox[传真]", "ELEMENT_DISABLED");
    kit.shows(&["[城市]=\"城市142\"", "[传真] disabled"]);
}

#[test]
fn ag_grid() {
    let kit = Kit::open("ag-grid");
    kit.sets(
        "fill text=275 260; select text=Medium Large; fill text=2031-02-06 2031-05-09; fill text=Brass 'Red brass'
        uncheck 'checkbox[Press SPACE to toggle cell value]' --in Hinge; check 'checkbox[Press Space to toggle row selection]' --in Hinge
        click button[Delete] --in Washer; select 'combobox[Page Size]' 20; fill 'input[Name Filter Input]' Hin; wait text '1 to 1'",
        json!({"stock": 260, "size": "Large", "due": "2031-05-09", "note": "Red brass", "sold": false, "rows": ["Hinge"],
            "removed": "Washer", "size_of_page": 20, "shown": 1}),
    );
    kit.refuses("fill text=Hinge Door", "ELEMENT_UNSUITABLE");
}
