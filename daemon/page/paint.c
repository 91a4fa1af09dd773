#include "page/paint.h"

#include "page/refs.h"
#include "page/script.h"

int paint_await(Request *request, Tab *tab, Frame *frame) {
        if (!tab->set->engine->options.attached)
                return 0;

        for (; frame; frame = frame->parent) {
                uint64_t document = frame->document;

                if (!document || ref_table_document(tab->set->refs, frame)->painted)
                        continue;

                int r = future_await(request, script_send(tab, frame, "firstPaint", "[]"),
                                     "the page to be drawn, before which the browser takes no input", nullptr);
                if (r < 0)
                        return r;
                ref_table_document(tab->set->refs, frame)->painted = frame->document == document;
        }
        return 0;
}
