// Opens the extension's page in VS Code, which removes the links and pictures that it will not follow.
import assert from 'node:assert/strict';

export async function checkExtensionPage(page) {
  await page.getByRole('tab', { name: /^Extensions/ }).click();
  await page.locator('.extension-list-item', { hasText: 'mergelint' }).first().click();
  const readme = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  const link = readme.getByRole('link', { name: 'Settings', exact: true }).first();
  await link.waitFor();

  const dead = await readme.locator('body').evaluate(({ ownerDocument: document }) => {
    const leadsSomewhere = (href) => /^https?:/.test(href) || href === '#' || document.getElementById(href.slice(1));
    const links = [...document.querySelectorAll('a:not([id])')];
    return [
      ...links.filter((each) => !leadsSomewhere(each.getAttribute('href') ?? '')),
      ...[...document.images].filter((image) => !image.getAttribute('src')),
    ].map((element) => element.outerHTML);
  });
  assert.deepEqual(dead, []);

  await link.click();
  const heading = readme.getByRole('heading', { name: 'Settings', level: 1 });
  const distance = () => heading.evaluate((element) => Math.abs(element.getBoundingClientRect().top));
  for (const deadline = Date.now() + 30_000; (await distance()) > 200;) {
    assert.ok(Date.now() < deadline, 'The link did not lead to its heading.');
  }
  console.log("ok: the extension's page");
}
