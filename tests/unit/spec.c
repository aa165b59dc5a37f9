#include "unit.h"

#include "packages/owners.h"

static void specs(Test *test) {
    static const struct {
        const char *text, *name, *floor, *pinned;
    } rows[] = {
        {"libzlib", "libzlib", NULL, NULL},
        {"__glibc >=2.17,<3.0.a0", "__glibc", "2.17", NULL},
        {"__glibc>=2.28", "__glibc", "2.28", NULL},
        {"__glibc  >= 2.28 , <3", "__glibc", "2.28", NULL},
        {"__glibc <3,>=2.9,>=2.12", "__glibc", "2.12", NULL},
        {"__glibc >=2.28|>=2.17,<2.20", "__glibc", "2.17", NULL},
        {"__glibc >=2.28|<2.5", "__glibc", NULL, NULL},
        {"__glibc <3", "__glibc", NULL, NULL},
        {"__glibc !=2.20", "__glibc", NULL, NULL},
        {"__glibc 2.17.*", "__glibc", "2.17", NULL},
        {"__glibc ~=2.34.0a0", "__glibc", "2.34.0", NULL},
        {"__glibc[version=\">=2.28,<3\"]", "__glibc", "2.28", NULL},
        {"__glibc[version=2.17,build_number=0]", "__glibc", "2.17", NULL},
        {"__glibc >=2.12[ build_number=0, version = '>= 2.28' ]", "__glibc", "2.28", NULL},
        {"libfoo[version=\"==1.2\",build=\"h0\"]", "libfoo", "1.2", "1.2"},
        {"libfoo ==1.2[build=h0]", "libfoo", "1.2", "1.2"},
        {"libfoo[extras=[a,b],build=h0,version=1.2]", "libfoo", "1.2", "1.2"},
        {"libfoo[when=\"c::python[version=\\\">=3\\\"]\"]", "libfoo", NULL, NULL},
        {"libfoo[version=\"", "libfoo", NULL, NULL},
        {"conda-forge::libzlib >=1.3", "libzlib", "1.3", NULL},
        {"libxml2-16 2.15.4 hbdfff7e_1", "libxml2-16", "2.15.4", "2.15.4"},
        {"libgomp ==16.2.0 he0feb66_7", "libgomp", "16.2.0", "16.2.0"},
        {"python_abi 3.13.* *_cp313", "python_abi", "3.13", NULL},
        {"mpi 1.0.* openmpi", "mpi", "1.0", NULL},
        {"", "", NULL, NULL},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Spec spec = spec_parse(test->arena, rows[i].text);
        expect_text(test, rows[i].text, rows[i].name, spec.name);
        expect_text(test, rows[i].text, rows[i].floor, spec_floor(test->arena, spec));
        expect_text(test, rows[i].text, rows[i].pinned, spec_pinned_version(spec));
    }
}

int main(void) {
    return run_test("a conda dependency gives its name, its lowest version and its pin", specs);
}
