// What the pages of the UI kits offer, so that one list of commands fits them all.
const node = (label, children) => ({ label, value: label, title: label, text: label, key: label, id: label, children });
window.choices = {
  regions: ['华东', '华南', '华南二区', '华北'].map((label) => node(label)),
  colours: ['红', '绿', '蓝'].map((label) => node(label)),
  cities: Array.from({ length: 200 }, (_, n) => node(`城市${n}`)),
  places: [
    node('浙江', [node('杭州', [node('西湖'), node('滨江')]), node('宁波', [node('海曙')])]),
    node('江苏', [node('南京', [node('玄武'), node('鼓楼')]), node('苏州', [node('姑苏')])]),
  ],
  teams: [node('研发', [node('前端'), node('后端')]), node('销售', [node('渠道')])],
  rights: [node('订单', [node('查看'), node('导出')]), node('报表')],
  people: ['甲', '乙', '丙'].map((label) => node(label)),
  rows: [{ name: '张三', amount: 30 }, { name: '李四', amount: 10 }, { name: '王五', amount: 20 }],
};
