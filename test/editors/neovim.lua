-- Run in a copy of the examples: nvim --clean -n --headless -l neovim.lua PATH/mergelint.js
local WAIT_MS = 60000

local function until_true(what, condition)
  assert(vim.wait(WAIT_MS, condition), 'timed out: ' .. what)
end

local function text_of(name)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(name), 0, -1, true), '\n')
end

local function open(name)
  vim.cmd.edit(name)
  local id = assert(vim.lsp.start({
    name = 'mergelint',
    cmd = { 'node', arg[1], 'lsp', '--stdio' },
    root_dir = vim.fn.getcwd(),
    settings = { mergelint = { deploy = 'server-side' } },
  }))
  until_true('attach', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
  return vim.lsp.get_client_by_id(id)
end

local client = open('duplicate-env.yaml')
until_true('a warning', function() return #vim.diagnostic.get(0) > 0 end)
local finding = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
assert(finding and finding.code == 'duplicate-env', 'server-side makes the duplicate an error')

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
local hover = client:request_sync('textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16'), WAIT_MS)
assert(hover.result.contents.value:find('Refuses the object', 1, true), 'the hover says what the deploy does')

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
-- The duplicate is committed, so server-side apply cannot have put it there, and will meet a conflict.
until_true('a fix', function() return (vim.diagnostic.get(0)[1] or {}).code == 'deploy-rejected' end)
assert(select(2, text_of('duplicate-env.yaml'):gsub('name: LOG_LEVEL', '')) == 1, 'one entry stays')

open('blog/deployment.yaml')
vim.fn.search('name: http', 'e')
vim.lsp.buf.rename('web')
until_true('a rename', function() return text_of('blog/deployment.yaml'):find('port: web') ~= nil end)
assert(text_of('blog/service.yaml'):find('targetPort: web'), 'the rename reaches the Service')

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  params.context = { includeDeclaration = false }
  return client:request_sync(method, params, WAIT_MS).result
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title, 1, true) end })
end

local function has(code)
  return function() return vim.iter(vim.diagnostic.get(0)):any(function(each) return each.code == code end) end
end

open('chart/values-prod.yaml')
until_true('a repeat in values', has('duplicate-env'))
vim.fn.search('LOG_LEVEL')
act('Move this value to `logLevel`')
until_true('a moved value', function() return text_of('chart/values-prod.yaml'):find('logLevel: warn') ~= nil end)
vim.fn.search('logLevel')
assert(ask('textDocument/hover').contents.value:find('Default: `"info"`', 1, true), 'the hover has the default')
assert(ask('textDocument/definition')[1].uri:find('chart/values.yaml$'), 'the definition is the default')
assert(ask('textDocument/references')[1].uri:find('templates/deployment.yaml$'), 'the reference is the template')

vim.fn.mkdir('env/deep', 'p')
vim.fn.writefile({ 'port: 81', 'extraEnvs: []' }, 'env/deep/my-values.yaml')
open('env/deep/my-values.yaml')
act('Check these values with chart `chart`')
until_true('a stack', function() return vim.fn.bufnr('.mergelint.yaml') > 0 and text_of('.mergelint.yaml'):find('stacks') ~= nil end)
vim.api.nvim_buf_call(vim.fn.bufnr('.mergelint.yaml'), function() vim.cmd('silent write') end)
open('.mergelint.yaml')
open('env/deep/my-values.yaml')
until_true('an unread value', has('unread-value'))

client:stop()
print('Neovim: findings, hovers, fixes, navigation, rename and stacks passed\n')
