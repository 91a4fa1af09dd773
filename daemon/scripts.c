/* What runs in pages. The build strips each of its comments and indentation. */

const char page_script[] = {
#embed "page.js" suffix(, 0)
};

const char herald_script[] = {
#embed "herald.js" suffix(, 0)
};

const char result_script[] = {
#embed "result.js" suffix(, 0)
};
