// Prepares fields for keyboard input, reads them back, and sets those that take no typed text.

const TEXT_FIELDS =
    'input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio], [type=file], [type=hidden]), textarea, [contenteditable]:read-write';

/**
 * The control that is meant when a caller names its label or a wrapper around it.
 * @param {Element} element
 * @param {string} selector
 */
function controlFor(element, selector) {
    if (matches(element, selector)) return element;
    if (element instanceof HTMLLabelElement && element.control && matches(element.control, selector))
        return element.control;
    const root = shadowOf(element);
    const inner = root ? root.querySelectorAll(selector) : Element.prototype.querySelectorAll.call(element, selector);
    return inner.length === 1 ? inner[0] : null;
}

/** @param {Element} element */
const fieldOf = (element) => (matches(element, ':read-write') ? element : controlFor(element, TEXT_FIELDS));

/** @param {Element} element */
function hasFocus(element) {
    const focused = focusedElement();
    return (
        focused !== null &&
        (isWithin(focused, element) || (matches(focused, ':read-write') && isWithin(element, focused)))
    );
}

/** Keys for these belong to whichever of their parts has the focus. */
const COMPOSITE_ROLES = words(
    'dialog alertdialog application combobox listbox menu menubar grid treegrid tree tablist toolbar radiogroup',
);

/** @param {Element} element */
function takeFocus(element) {
    const editor = matches(element, ':read-write:not(input, textarea)') ? closest(element, isEditingHost) : null;
    const target = editor ?? (element instanceof HTMLLabelElement ? element.control : null) ?? element;
    const prototype = target instanceof SVGElement ? SVGElement.prototype : HTMLElement.prototype;
    const holdsIt = COMPOSITE_ROLES.has(roleOf(target)) ? hasFocus(target) : focusedElement() === target;
    if (!holdsIt || !document.hasFocus()) prototype.focus.call(target, { preventScroll: true });
    return hasFocus(target);
}

/**
 * @param {Element} element
 * @returns {Refusal | {formatted: boolean, maxLength: number, empty: boolean, boxed: boolean, secret: boolean,
 *     passwordNames: string[]}}
 */
function inspectField(element) {
    const field = fieldOf(element);
    if (isDisabled(field ?? element)) return { problem: 'disabled' };
    if (isReadOnly(field ?? element)) return { problem: 'readonly' };
    if (!field) return { problem: roleOf(element) === 'textbox' ? 'readonly' : 'no-field' };

    const native = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    return {
        formatted: native && FORMATTED_TYPES.has(field.type),
        boxed: native && isBoxed(field),
        secret: isSecret(field),
        passwordNames: [...passwordNames],
        maxLength: native ? field.maxLength : -1,
        empty: native && field.value === '' && !field.validity.badInput,
    };
}

/**
 * Whether a field has passed the focus to the one that the page really edits in. A trap only takes it back.
 * @param {Element} field
 * @param {Element | null} before what had the focus
 */
function isHandedOn(field, before) {
    const heir = focusedElement();
    if (!heir || !matches(heir, ':read-write, iframe')) return false;
    if (isBoxed(field) && isBoxed(heir)) return true;
    const trap = closest(before, (each) => matches(each, DIALOGS));
    return heir !== before && !(trap && isWithin(heir, trap) && !isWithin(field, trap));
}

/** Whether it is one of a row of narrow boxes, as for the digits of a code. @param {Element} field */
function isBoxed(field) {
    if (boxOf(field).width >= 80) return false;
    const row = closest(parentOf(field), (each) => Element.prototype.querySelectorAll.call(each, 'input').length > 1);
    return row !== null && boxOf(row).height < 2 * boxOf(field).height + 40;
}

/** Brings the focus back to a field, unless the page has moved it on to another. @param {Element} element */
function resumeEditing(element) {
    const focused = focusedElement();
    return (focused && matches(focused, ':read-write')) || takeFocus(fieldOf(element) ?? element)
        ? {}
        : { problem: 'no-focus' };
}

/**
 * Focuses a field and selects all of it, or puts the caret at its end.
 * @param {Element} element
 * @param {boolean} replace
 * @returns {Refusal | {}}
 */
function beginEditing(element, replace) {
    const field = fieldOf(element) ?? element;
    if (field instanceof HTMLInputElement && !valuesBeforeEditing.has(field))
        valuesBeforeEditing.set(field, identifyingValue(field));
    const before = focusedElement();
    silentField = null;
    // Keys follow a focus that is handed on; a whole value does not.
    if (!takeFocus(field)) return !replace && isHandedOn(field, before) ? {} : { problem: 'no-focus' };

    installGuard();
    silentField = field;

    const selection = getSelection();
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
        if (replace) field.select();
        else if (field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
        else return { needsEnd: field.value !== '' };
    } else if (matches(field, ':read-write')) {
        selection?.selectAllChildren(replace ? field : lastBlockOf(field));
        if (!replace) selection?.collapseToEnd();
    }
    guardedField = replace ? field : null;
    return {};
}

/** @param {Element} element */
function announce(element) {
    element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * What the browser would make of the text as that input's value.
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function formatted(input, text) {
    const trial = document.createElement('input');
    for (const name of ['min', 'max', 'step', 'type']) trial.setAttribute(name, attribute(input, name) ?? '');
    trial.value = text.trim();
    return trial.value;
}

/**
 * For dates, times, colours and sliders, which no keystroke sets the same way in every locale.
 * @param {Element} element
 * @param {string} text
 * @param {boolean} apply else only check the format
 */
function setFormatted(element, text, apply) {
    const input = /** @type {HTMLInputElement} */ (fieldOf(element));
    const value = formatted(input, text);
    const fits =
        input.type === 'range'
            ? Number(value) === parseFloat(text)
            : input.type === 'color'
              ? value !== '#000000' || /^#0+$/.test(text)
              : value !== '' || text === '';
    if (!fits) return { problem: 'format', type: input.type };

    if (apply) {
        takeFocus(input);
        input.value = value;
        announce(input);
    }
    return {};
}

/**
 * Whether a field holds the text. A page may change its case, spacing and punctuation, or add to it, as masks do.
 * @param {Element} element
 * @param {string} text
 */
function holds(element, text) {
    const field = fieldOf(element);
    guardedField = null;
    if (!field) return true;
    const value =
        field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
            ? field.value
            : String(/** @type {HTMLElement} */ (field).innerText);
    /** @type {(each: string) => string} */
    const bare = (each) => each.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
    /** @type {(each: string) => string} */
    const unspaced = (each) => each.replace(/[\s\u200b\ufeff]/g, '');

    if (unspaced(value) === unspaced(text)) return true;
    if (field instanceof HTMLInputElement && FORMATTED_TYPES.has(field.type)) return value === formatted(field, text);
    if (bare(text) === '') return text === '' && bare(value) === '';
    // "1.5" that became "15" is another number. "1500" may become "1,500.00", but not "15.00".
    const amount = /^\d+$/.test(text) && /^\D*[\d,]+\.\d\d\D*$/.test(value);
    if (amount || /^-?\d*\.\d+$|^-\d+$/.test(text)) return Number(value.replace(/[^\d.-]/g, '')) === Number(text);
    if (isSecret(field)) return false;
    return (
        bare(value) === bare(text) ||
        (/^\d+$/.test(bare(text)) &&
            new RegExp(`^(\\+\\d{1,3}\\D+)?\\D*${[...bare(text)].join('\\D*')}([.,]00)?\\D*$`).test(value))
    );
}

/**
 * The answer of holds() as soon as the page has handled the next input, and so before it draws.
 * @param {Element} element
 * @param {string} text
 */
function holdsAfterInput(element, text) {
    return new Promise((resolve) => {
        const answer = () => {
            removeEventListener('input', answer);
            resolve({ holds: holds(element, text) });
        };
        addEventListener('input', answer);
        setTimeout(() => (removeEventListener('input', answer), resolve({})), 1000);
    });
}

/** @param {Element} element */
function checkable(element) {
    const box =
        checkedState(element) === null ? controlFor(element, '[type=checkbox], [type=radio], [aria-checked]') : element;
    return (
        box && {
            state: checkedState(box),
            radio: /radio/.test(roleOf(box)),
            readOnly: isReadOnly(box),
            number: numberOf(box),
        }
    );
}

/** @param {Element} element */
function fileInput(element) {
    const input = element instanceof HTMLLabelElement ? element.control : element;
    if (!(input instanceof HTMLInputElement) || input.type !== 'file') return null;
    return isDisabled(input)
        ? { problem: 'disabled' }
        : { number: numberOf(input), multiple: input.multiple || input.webkitdirectory };
}

/** @param {Element} element */
function clearFiles(element) {
    const input = /** @type {HTMLInputElement} */ (controlFor(element, '[type=file]'));
    input.value = '';
    announce(input);
    return {};
}

/**
 * Replaces the selection of a plain field, for an engine whose input has nothing but keys. The command fires a trusted
 * input event, but no beforeinput. Editors live on that one, so for them it returns false: they must get keys.
 * @param {string} text
 */
function insertText(text) {
    const field = focusedElement();
    if (guardedField && !hasFocus(guardedField)) return true;
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;

    const announcement = { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true };
    guardedField = null;
    if (field.dispatchEvent(new InputEvent('beforeinput', announcement)))
        document.execCommand('insertText', false, text);
    return true;
}

/**
 * Text that is typed after an editor's last paragraph, rather than in it, may start a new one.
 * @param {Element} element
 * @returns {Element}
 */
function lastBlockOf(element) {
    const last = [...element.childNodes].findLast((node) => node instanceof Element || textOf(node).trim());
    const isBlock = last instanceof HTMLElement && !getComputedStyle(last).display.startsWith('inline');
    return isBlock && last.isContentEditable && last.hasChildNodes() ? lastBlockOf(last) : element;
}
