:- begin_tests(json).
:- use_module('/hornbox/base/host', [json_value/2]).
:- use_module('/hornbox/base/json_text').

test(writes_one_line, Text == "{\"a\":[1,2.5,\"x\\n\",true,[]],\"b\":{}}") :-
    json_text(object([a-[1, 2.5, 'x\n', @(true), []], b-object([])]), Text).
test(an_atom_is_never_a_constant, Text == "\"null\"") :-
    json_text(null, Text).
test(reads_nested_objects, Value == json{a: [-1, json{}], b: "é\n"}) :-
    term_string(Read, "{\"a\": [-1,{}],\"b\": \"\\u00e9\\n\"}"),
    json_value(Read, Value).

:- end_tests(json).
