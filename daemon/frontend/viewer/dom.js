// All text reaches the page through textContent, so nothing that a site or an agent wrote can become markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page lacks #${id}.`);
    return /** @type {T} */ (found);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
}

/**
 * Leaves equal text alone, so that a selection stays and a screen reader does not repeat it.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives a list one child for each item. Those of known items stay, with the focus and any press that is under way.
 * @template {{id: string}} T
 * @param {HTMLElement} list
 * @param {T[]} items new ones come last
 * @param {(item: T) => HTMLElement} create
 * @param {(child: HTMLElement, item: T) => void} update
 */
export function syncList(list, items, create, update) {
    const children = /** @type {HTMLElement[]} */ ([...list.children]);
    const known = new Map(children.map((child) => [child.dataset.id, child]));
    for (const item of items) {
        const child = known.get(item.id) ?? list.appendChild(create(item));
        known.delete(item.id);
        child.dataset.id = item.id;
        update(child, item);
    }
    for (const child of known.values()) child.remove();
}
