// Fields that are given a secret.

/** Whether this document has been given one. */
let hasSecret = false;

/**
 * What decides whether a field may have one.
 * @param {Element} element
 */
function inspectRecipient(element) {
    return { origin: self.origin, plain: matches(fieldOf(element) ?? element, 'input, textarea') };
}

/**
 * Comes before the secret does. The field's value is hidden from then on.
 * @param {Element} element
 */
function expectSecret(element) {
    hasSecret = true;
    secrets.add(fieldOf(element) ?? element);
    return {};
}

/** A browser also restores fields, and a page can copy a value, so the daemon is shown them all. */
function secretTraces() {
    const fields = allRoots().flatMap((root) => [...root.querySelectorAll('input, textarea')]);
    return { hasSecret, values: fields.map((field) => /** @type {HTMLInputElement} */ (field).value).join('\n') };
}
