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

client:stop()
print('Neovim: warning, hover, fix and rename passed\n')
