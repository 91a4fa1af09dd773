#pragma once

/* The target of an action: found from a request's parameters, and checked to be what the caller meant. */

#include "page/script.h"

typedef struct Element {
        Tab *tab;
        Frame *frame;
        uint64_t document;
        unsigned node;
        unsigned ref;  /* 0 if it has none */
        char *label;   /* role "name" [eN] */
        bool at_point; /* given as x and y, which are then where the pointer goes */
        Point point;
} Element;

/* The names of the parameters that give a target. */
typedef struct TargetKeys {
        const char *ref, *selector, *x, *y;
        bool by_role;
} TargetKeys;

extern const TargetKeys target_keys;

int element_locate_by(Request *request, Tab *tab, const TargetKeys *keys, Element **ret);
/* The usual target, which the reply then names. */
int element_locate(Request *request, Tab *tab, Element **ret);
/* The same for a caller whose next step is aim_at(). A ref is then presumed to be exactly as it was last seen, and the
 * page script checks that ahead of the aim. If it is not, the aim fails as after a race, and the next attempt asks. */
int element_locate_for_aim(Request *request, Tab *tab, Element **ret);
bool element_is_given(const Request *request, const TargetKeys *keys);

/* An element that the page script has given by its number. */
int element_from_node(Request *request, Tab *tab, Frame *frame, unsigned node, Element **ret);
/* The same, but it returns whether the node is still there. */
int element_describe(Request *request, Tab *tab, Frame *frame, unsigned node, Element **ret);
int element_from_ref(Request *request, Tab *tab, const char *text, Element **ret);

/* Finds the visible matches of a selector in the first frame that has any, else the hidden ones. The result is
 * {numbers, visible}, and the frame is the caller's; both are nullptr without a match. */
int element_query(Request *request, Tab *tab, const char *selector, Frame **ret_frame, json_t **ret);

void element_free(Element *element);
DEFINE_CLEANUP(Element *, element_free)

/* Calls a function of the page script that takes the element, and the arguments after it, as for json_pack(). A result
 * with a "problem" becomes the request's error. */
#define element_call(request, element, ret, function, format, ...)                                                     \
        element_await(request, element,                                                                                \
                      script_send((element)->tab, element_frame(element), function, "[i" format "]",                   \
                                  (element)->node __VA_OPT__(, ) __VA_ARGS__),                                         \
                      ret)
int element_await(Request *request, const Element *element, Future *future, json_t **ret);

/* Moves on to the node that the element's ref means by now. It is stale if there is none, or if it has no ref. */
int element_follow(Request *request, Element *element);

/* As element_call(), once an action may have made the page draw the element anew. */
#define element_recall(request, element, ...)                                                                          \
        ({                                                                                                             \
                int _r;                                                                                                \
                do                                                                                                     \
                        _r = element_call(request, element, __VA_ARGS__);                                              \
                while (script_lost_document(request, _r) && (_r = element_follow(request, element)) == 0);             \
                _r;                                                                                                    \
        })

/* Its frame; or, if that has another document by now, one that is gone, so that no call reaches a stranger. */
Frame *element_frame(const Element *element);

/* Chromium tells nothing of these, and drops all input while one is open. */
#define BROWSER_DIALOG_ADVICE                                                                                          \
        "If the page has asked for a passkey, the screen or another program, a dialog of the browser holds the tab: "  \
        "reload, or else navigate to another site."

/* Makes the error for a {problem, ...} of the page script. */
int element_fail(Request *request, const Element *element, const json_t *refusal);
