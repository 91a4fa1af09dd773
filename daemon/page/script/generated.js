// Text that style sheets add or change.

const NO_TEXT = new Set(['', 'none', 'normal', 'initial', 'unset', '""']);

/** The character that a CSS escape stands for. @param {string} escape */
function unescaped(escape) {
    return /^\\[\da-f]/i.test(escape) ? String.fromCodePoint(parseInt(escape.slice(1), 16)) : escape.slice(1);
}

/**
 * @param {string} text
 * @param {string} transform a value of text-transform
 */
function transformed(text, transform) {
    if (transform === 'uppercase') return text.toUpperCase();
    if (transform === 'lowercase') return text.toLowerCase();
    if (transform !== 'capitalize') return text;
    return text.replace(/(?<![\p{L}\p{N}\p{M}_'’])\p{L}/gu, (letter) => letter.toUpperCase());
}

const CONTENT_TOKENS = /"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|[\w-]+\((?:"[^"]*"|[^)])*\)|[\w-]+|\//g;

/**
 * The text of a ::before or ::after. No script can learn the value of a counter.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
    const style = getComputedStyle(element, pseudo);
    const content = style.content;
    if (NO_TEXT.has(content) || style.display === 'none' || style.visibility !== 'visible') return '';

    let text = '';
    let inline = style.display === 'inline';
    for (const [token, string, name] of content.matchAll(CONTENT_TOKENS)) {
        if (token === '/')
            [text, inline] = ['', false]; // alternative text follows
        else if (token === 'open-quote') text += '“';
        else if (token === 'close-quote') text += '”';
        else if (name) text += attribute(element, name) ?? '';
        else if (string) text += string.replace(/\\(?:[\da-f]{1,6} ?|.)/gi, unescaped);
    }
    text = transformed(text, style.textTransform);
    return inline || !text ? text : ` ${text} `;
}
