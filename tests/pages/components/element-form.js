// Every form and table component that element-plus and element-ui share. `plus` adds those of the newer kit.
// oxlint-disable-next-line no-unused-vars -- each page calls it
function elementForm(plus) {
  const day = plus ? 'YYYY-MM-DD' : 'yyyy-MM-dd';
  const options = (list) => `<el-option v-for="it in ${list}" :key="it.value" :value="it.value" :label="it.label"></el-option>`;
  const items = {
    名称: '<el-input v-model="form.name" clearable></el-input>',
    备注: '<el-input v-model="form.note" type="textarea"></el-input>',
    数量: '<el-input-number v-model="form.count" :max="99"></el-input-number>',
    联想: '<el-autocomplete v-model="form.hint" :fetch-suggestions="(text, show) => show(regions.filter((it) => it.value.includes(text)))"></el-autocomplete>',
    地区: `<el-select v-model="form.region"><el-option v-for="it in regions" :key="it.value" :value="it.value" :label="it.label" :disabled="it.value === '华北'">
      <svg role="img" aria-label="pin" width="10" height="10"><circle cx="5" cy="5" r="4"/></svg> {{ it.label }}</el-option></el-select>`,
    城市: `<el-select v-model="form.city" filterable>${options('cities')}</el-select>`,
    远程: `<el-select v-model="form.remote" filterable remote :remote-method="search">${options('found')}</el-select>`,
    标签: `<el-select v-model="form.tags" multiple>${options('colours')}</el-select>`,
    多城: `<el-select v-model="form.towns" multiple filterable collapse-tags>${options('cities')}</el-select>`,
    停用: `<el-select v-model="form.off" disabled>${options('colours')}</el-select>`,
    地址: '<el-cascader v-model="form.place" :options="places"></el-cascader>',
    任一级: '<el-cascader v-model="form.level" :options="places" :props="{ checkStrictly: true }"></el-cascader>',
    日期: `<el-date-picker v-model="form.day" value-format="${day}"></el-date-picker>`,
    只选日期: `<el-date-picker v-model="form.picked" :editable="false" value-format="${day}"></el-date-picker>`,
    期间: `<el-date-picker v-model="form.span" type="daterange" start-placeholder="开始" end-placeholder="结束" value-format="${day}"></el-date-picker>`,
    时刻: `<el-date-picker v-model="form.moment" type="datetime" value-format="${day} HH:mm:ss"></el-date-picker>`,
    月份: `<el-date-picker v-model="form.month" type="month" value-format="${day.slice(0, 7)}"></el-date-picker>`,
    时间: '<el-time-picker v-model="form.time" value-format="HH:mm:ss"></el-time-picker>',
    音量: '<el-slider v-model="form.volume" :step="5"></el-slider>',
    价格: '<el-slider v-model="form.prices" range :max="1000"></el-slider>',
    评分: '<el-rate v-model="form.stars"></el-rate>',
    加急: '<el-switch v-model="form.rush"></el-switch>',
    颜色: '<el-color-picker v-model="form.colour"></el-color-picker>',
    渠道: `<el-checkbox-group v-model="form.channels"><el-checkbox v-for="it in ['邮件', '短信']" :key="it" :label="it" :value="it"></el-checkbox></el-checkbox-group>`,
    付款: `<el-radio-group v-model="form.pay"><el-radio v-for="it in ['现金', '转账']" :key="it" :label="it" :value="it"></el-radio></el-radio-group>`,
    周期: `<el-radio-group v-model="form.cycle"><el-radio-button v-for="it in ['按周', '按月']" :key="it" :label="it" :value="it"></el-radio-button></el-radio-group>`,
    权限: '<el-tree :data="rights" node-key="id" show-checkbox default-expand-all @check="(_, now) => form.rights = now.checkedKeys"></el-tree>',
    成员: `<el-transfer v-model="form.members" :data="people" :button-texts="['移出', '加入']"></el-transfer>`,
    ...plus && {
      长列表: '<el-select-v2 v-model="form.long" :options="cities"></el-select-v2>',
      部门: '<el-tree-select v-model="form.team" :data="teams"></el-tree-select>',
      关键词: '<el-input-tag v-model="form.words"></el-input-tag>',
      视图: `<el-segmented v-model="form.view" :options="['列表', '看板']"></el-segmented>`,
      验证码: '<el-input-otp v-model="form.code"></el-input-otp>',
    },
  };
  const menu = '<el-dropdown-item command="归档">归档</el-dropdown-item><el-dropdown-item disabled>作废</el-dropdown-item>';
  return {
    template: `<div>
      <el-form label-width="90px" style="width: 760px">${Object.entries(items).map(([label, control]) => `<el-form-item label="${label}">${control}</el-form-item>`).join('')}</el-form>
      <el-dropdown @command="form.command = $event"><span>更多</span>
        ${plus ? `<template #dropdown><el-dropdown-menu>${menu}</el-dropdown-menu></template>` : `<el-dropdown-menu slot="dropdown">${menu}</el-dropdown-menu>`}</el-dropdown>
      <el-button @click="form.editing = true">编辑</el-button>
      <el-dialog ${plus ? 'v-model' : ':visible.sync'}="form.editing" title="到货单">
        <el-form><el-form-item label="仓库"><el-select v-model="form.stores" multiple>${options('colours')}</el-select></el-form-item>
          <el-form-item label="到货"><el-date-picker v-model="form.due" value-format="${day}"></el-date-picker></el-form-item></el-form>
        <el-button @click="form.editing = false">完成</el-button>
      </el-dialog>
      <el-table :data="rows" style="width: 500px" @selection-change="form.rows = $event.map((row) => row.name)" @sort-change="form.sort = $event.order">
        <el-table-column type="selection" width="50"></el-table-column>
        <el-table-column prop="name" label="客户" width="300"></el-table-column>
        <el-table-column prop="amount" label="金额" width="300" sortable></el-table-column>
        <el-table-column fixed="right" label="操作" width="100"><template #default="{ row }"><el-button @click="form.removed = row.name">删除</el-button></template></el-table-column>
      </el-table>
      <el-pagination layout="sizes, prev, pager, next" :total="50" :page-sizes="[10, 20]" @current-change="form.page = $event" @size-change="form.size = $event"></el-pagination>
    </div>`,
    data: () => (window.model = () => JSON.parse(JSON.stringify(window.app.form)), {
      ...choices,
      found: [],
      form: { tags: [], towns: [], prices: [100, 900], channels: ['邮件'], members: [], volume: 20, stars: 0, rush: false, stores: [], editing: false },
    }),
    methods: {
      search(text) { setTimeout(() => { this.found = text ? choices.cities.filter((it) => it.label.includes(text)) : []; }, 200); },
    },
  };
}
