// Values and states. States are printed unquoted, so they consist of our own words and of numbers alone.

const VALUE_ROLES = words('textbox searchbox combobox spinbutton slider progressbar meter scrollbar');
/** Their value is their content. */
const TEXT_ROLES = words('textbox searchbox combobox');
const CHECKABLE_ROLES = words('checkbox radio switch menuitemcheckbox menuitemradio');
/** Inputs that take a value in a fixed format, and no typed text. */
const FORMATTED_TYPES = words('date time datetime-local month week color range');

/** @type {(element: HTMLElement) => string} */
const innerTextOf = getter(HTMLElement.prototype, 'innerText');

/** A field that a "show password" button has turned into text is still secret. @type {WeakSet<Element>} */
const secrets = new WeakSet();

/** Those of the secret fields seen so far that their form would put into an address. @type {Set<string>} */
const passwordNames = new Set();
const SENDS_BY_GET = ':not([method=post i], [method=dialog i]), :has([formmethod=get i])';

/** @param {Element} element */
function isSecret(element) {
    if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
    if (
        element.type === 'password' ||
        /password/i.test(attribute(element, 'autocomplete') ?? '') ||
        /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'))
    )
        secrets.add(element);
    if (!secrets.has(element)) return false;
    if (element.name && element.form && matches(element.form, SENDS_BY_GET)) passwordNames.add(element.name);
    return true;
}

/**
 * Callers check isSecret() first.
 * @param {Element} element
 * @param {string} role
 */
function valueOf(element, role) {
    if (element instanceof HTMLSelectElement)
        return [...element.selectedOptions].map((option) => option.label).join(', ');
    const told = attribute(element, 'aria-valuetext');
    if (told) return told;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
    if (element instanceof HTMLProgressElement) return element.position < 0 ? '' : String(element.value);
    if (element instanceof HTMLMeterElement) return String(element.value);
    if (!TEXT_ROLES.has(role)) return attribute(element, 'aria-valuenow') ?? '';
    if (!(element instanceof HTMLElement) || findIn(element, 'input, [role=listbox]')) return '';
    return innerTextOf(element).trim();
}

/**
 * "true", "false" or "mixed"; null for what cannot be checked.
 * @param {Element} element
 */
function checkedState(element) {
    if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio'))
        return element.indeterminate && element.type === 'checkbox' ? 'mixed' : String(element.checked);
    const state = attribute(element, 'aria-checked') ?? attribute(element, 'aria-pressed');
    if (state === 'true' || state === 'mixed') return state;
    return state !== null || CHECKABLE_ROLES.has(roleOf(element)) ? 'false' : null;
}

/** @param {Element} element */
const isDisabled = (element) => matches(element, ':disabled, [aria-disabled=true], [aria-disabled=true] *');

/** @param {Element} element */
const isReadOnly = (element) =>
    matches(element, ':is(input:not([type=checkbox], [type=radio]), textarea)[readonly], [aria-readonly=true]');

/** @type {[selector: string, state: string][]} */
const FLAG_STATES = [
    ['option:checked, [aria-selected=true]', 'selected'],
    ['[aria-expanded=true], details[open] > summary', 'expanded'],
    ['[aria-expanded=false], details:not([open]) > summary', 'collapsed'],
    ['[aria-current]:not([aria-current=false], [aria-current=""])', 'current'],
    [':required, [aria-required=true]', 'required'],
    [':user-invalid, [aria-invalid]:not([aria-invalid=false], [aria-invalid=""])', 'invalid'],
    ['select[multiple], input[multiple], [aria-multiselectable=true]', 'multiple'],
    ['[aria-busy=true]', 'busy'],
    ['dialog:modal, [aria-modal=true]', 'modal'],
    ['[draggable=true]', 'draggable'],
];
const STATEFUL_TAGS = words('input select textarea option optgroup summary dialog button fieldset');

/** @param {Element} heading */
function levelOf(heading) {
    const level = parseInt(attribute(heading, 'aria-level') ?? '');
    return level > 0 && level < 100 ? level : Number(/^h([1-6])$/.exec(tagOf(heading))?.[1] ?? 2);
}

/**
 * Each state with a space before it.
 * @param {Element} element
 * @param {string} role
 * @param {boolean} stateful whether its tag or attributes may give it any
 * @param {boolean} inDisabled whether an ancestor has aria-disabled
 */
function statesOf(element, role, stateful, inDisabled) {
    let states = role === 'heading' ? ` level=${levelOf(element)}` : '';
    if (!inDisabled && !stateful) return states;

    if (isSecret(element) && /** @type {HTMLInputElement} */ (element).value) states += ' value=hidden';
    const type = element instanceof HTMLInputElement && role !== 'slider' ? element.type : '';
    if (type === 'file' || FORMATTED_TYPES.has(type)) states += ` type=${type}`;

    const checked = checkedState(element);
    const word = attribute(element, 'aria-pressed') === null ? 'checked' : 'pressed';
    if (checked === 'true') states += ` ${word}`;
    else if (checked === 'mixed') states += ` ${word}=mixed`;

    for (const [selector, state] of FLAG_STATES) if (matches(element, selector)) states += ` ${state}`;
    if (isReadOnly(element)) states += ' readonly';
    return inDisabled || isDisabled(element) ? `${states} disabled` : states;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function shownValue(element, role) {
    if (role === 'button' && element instanceof HTMLInputElement && element.files)
        return [...element.files].map((file) => file.name).join(', ');
    return VALUE_ROLES.has(role) && !isSecret(element) ? valueOf(element, role) : '';
}
