// aria-owns, which moves an element to the end of another's children.

class Owners {
    /** The owner of each owned element. @type {Map<Node, Element>} */
    of = new Map();

    /** @param {Document | ShadowRoot} root */
    note(root) {
        for (const owner of root.querySelectorAll('[aria-owns]'))
            for (const owned of isRendered(owner) ? referenced(owner, 'aria-owns') : []) {
                /** @type {Element | null} */
                let above = owner;
                while (above && above !== owned) above = this.of.get(above) ?? parentOf(above);
                if (!above && !this.of.has(owned)) this.of.set(owned, owner);
            }
    }

    /** @param {Element} owner */
    ownedBy(owner) {
        return referenced(owner, 'aria-owns').filter((owned) => this.of.get(owned) === owner && isRendered(owned));
    }
}
