// Finds the options of native and ARIA lists.

const OPTION_ROLES =
    '[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], [role=radio]';
const LISTED_OPTIONS_MAX = 30;

/**
 * The one option with this label; failing that, with this value; failing that, with this label in another case.
 * @template {Element} T
 * @param {T[]} options
 * @param {string} wanted
 * @returns {{option: T} | (Refusal & {wanted: string, options: string[], count: number})}
 */
function matchOption(options, wanted) {
    const reading = new Reading();
    const labels = options.map((option) => nameOf(reading, option, 'option'));
    /** @type {((option: T, i: number) => boolean)[]} */
    const tests = [
        (_, i) => labels[i] === tidy(wanted),
        (option) => (attribute(option, 'value') ?? attribute(option, 'data-value')) === wanted,
        (_, i) => labels[i].toLowerCase() === tidy(wanted).toLowerCase(),
    ];
    const found = tests.map((test) => options.filter(test)).find((list) => list.length > 0) ?? [];
    const values = new Set(found.map((option) => attribute(option, 'value') ?? option));
    if (values.size === 1) return { option: found[0] };

    const listed =
        found.length > 0 ? found.map((option) => `${wanted} (value ${attribute(option, 'value') ?? 'none'})`) : labels;
    return {
        problem: found.length > 0 ? 'ambiguous' : 'no-option',
        wanted,
        options: listed.slice(0, LISTED_OPTIONS_MAX),
        count: listed.length,
    };
}

/** @param {Element} element */
function nativeList(element) {
    return /** @type {HTMLSelectElement | null} */ (
        element instanceof HTMLLabelElement || tagOf(element) === 'select' ? controlFor(element, 'select') : null
    );
}

/** Within :is(), a browser ignores a state that it does not know. @param {Element} element */
const isPoppedUp = (element) => matches(element, 'select:is(:open)');

/**
 * The popup of a native list is outside the page and takes no input, so the choice is set and announced.
 * @param {Element} element
 * @param {string[]} values
 * @param {boolean} apply else only tell whether the choice stands
 */
function selectNative(element, values, apply) {
    const select = nativeList(element);
    if (!select) return { problem: 'no-field' };
    if (values.length !== 1 && !select.multiple) return { problem: 'single' };

    /** @type {HTMLOptionElement[]} */
    const chosen = [];
    for (const value of values) {
        const match = matchOption([...select.options], value);
        if ('problem' in match) return match;
        if (isDisabled(match.option)) return { problem: 'option-disabled', wanted: value };
        chosen.push(match.option);
    }

    const stands = () => [...select.options].every((option) => option.selected === chosen.includes(option));
    if (apply && isPoppedUp(select)) (select.blur(), takeFocus(select));
    if (apply && !stands()) {
        takeFocus(select);
        if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
        else chosen[0].selected = true;
        announce(select);
    }
    return { stands: stands() };
}

/** The options that were showing before a list was opened, which cannot be its own. @type {Set<Element>} */
let optionsShownBefore = new Set();
/** What the list itself showed then. */
let shownBefore = '';
/** The option last found, as it was before its click. @type {{option: Element, label: string, others: string[], multiple: boolean, marked: boolean} | null} */
let choice = null;

/** @param {Element} list */
const shownChoice = (list) => (isSecret(list) ? '' : tidy(valueOf(list, 'combobox')));
/** @param {Element} option */
const isMarked = (option) => matches(option, '[aria-selected=true], [aria-checked=true]');

/** @param {ParentNode[]} containers */
function shownOptions(containers) {
    return [...new Set(containers.flatMap((container) => [...container.querySelectorAll(OPTION_ROLES)]))].filter(
        isSeen,
    );
}

/** Some lists keep options of no size for screen readers, and draw others. @param {Element} element */
function isSeen(element) {
    return isRendered(element) && (boxOf(element).width > 0 || getComputedStyle(element).display === 'contents');
}

/** What could be the option in a list that has no roles: clickable, with just this text. @param {string} value */
function lookalikeOptions(value) {
    const found = [];
    for (const root of value ? allRoots() : [])
        for (const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); texts.nextNode();) {
            const element = tidy(textOf(texts.currentNode)) === tidy(value) && parentOf(texts.currentNode);
            if (element && isSeen(element) && (isControl(element) || getComputedStyle(element).cursor === 'pointer'))
                found.push(element);
        }
    return found;
}

/** A long list may draw only the options in view. After its last page comes the first. @param {Element} option */
function turnPage(option) {
    const pane = closest(option, (each) => scrollsAlong(each, true));
    if (
        !pane ||
        pane === document.scrollingElement ||
        !matches(pane, '[role=listbox], [role=listbox] *, :has(> [role=listbox])')
    )
        return;
    const atEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;
    pane.scrollTo({ top: atEnd ? 0 : pane.scrollTop + pane.clientHeight, behavior: 'instant' });
}

/** @param {Element} element */
function ownOptions(element) {
    const holders = [element, ...(shadowOf(element) ?? element).querySelectorAll('[aria-controls], [aria-owns]')];
    return shownOptions([
        shadowOf(element) ?? element,
        ...holders.flatMap((each) => [...referenced(each, 'aria-controls'), ...referenced(each, 'aria-owns')]),
    ]);
}

/**
 * @param {Element} element
 * @param {string} value that will be looked for
 */
function inspectList(element, value) {
    const open = ownOptions(element).length > 0;
    const expanded = attribute(element, 'aria-expanded') === 'true';
    shownBefore = shownChoice(element);
    optionsShownBefore = new Set([...(expanded ? [] : shownOptions(allRoots())), ...lookalikeOptions(value)]);
    return {
        native: nativeList(element) !== null,
        suggests: matches(element, 'input[list]:not([aria-controls], [aria-owns], [aria-expanded])'),
        open: open || expanded,
        editable: matches(element, ':read-write'),
        opens:
            /combobox|listbox/.test(roleOf(element)) ||
            matches(element, '[aria-haspopup], [aria-expanded], [aria-controls]') ||
            clickables.has(element) ||
            open,
    };
}

/**
 * @param {Element} element
 * @param {string} value
 */
function findOption(element, value) {
    const own = ownOptions(element);
    /** @param {Element} option */
    const isNew = (option) => !optionsShownBefore.has(option);
    const options = own.length > 0 ? own : shownOptions(allRoots()).filter(isNew);
    const match = matchOption(options.length > 0 ? options : lookalikeOptions(value).filter(isNew), value);
    if ('problem' in match) {
        if (match.problem === 'no-option' && options.length > 0) turnPage(options[0]);
        return match;
    }
    const multiple = closest(match.option, (each) => attribute(each, 'aria-multiselectable') === 'true') !== null;
    const reading = new Reading();
    const labelOf = (/** @type {Element} */ option) => nameOf(reading, option, 'option');
    const { option } = match;
    choice = { option, label: labelOf(option), others: options.map(labelOf), multiple, marked: isMarked(option) };
    return { number: numberOf(option), chosen: multiple && choice.marked };
}

/**
 * "taken", "refused" or "unseen". Lists show a choice in many ways, and menus in none, so it counts as taken unless
 * the page says otherwise. A combobox that has closed and looks as before may show it elsewhere.
 * @param {Element} list
 */
function judgeChoice(list) {
    if (!choice) return 'taken';
    const { option, label, others, multiple, marked } = choice;
    const shown = shownChoice(list);
    if (!multiple && shown !== label && shown !== '' && others.includes(shown)) return 'refused';
    if (!multiple && shown.includes(label)) return 'taken';

    const unmoved = !multiple && !marked && roleOf(list) === 'combobox' && shown !== '' && shown === shownBefore;
    // A row that is drawn anew, or used for another option, says nothing.
    if (!isConnected(option) || !isSeen(option) || nameOf(new Reading(), option, 'option') !== label)
        return unmoved ? 'unseen' : 'taken';
    if (isMarked(option)) return 'taken';
    const unmarked = matches(option, '[aria-selected=false], [aria-checked=false]') && !matches(list, ':read-write');
    return unmarked ? 'refused' : unmoved ? 'unseen' : 'taken';
}
