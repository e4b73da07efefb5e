/** <module> Compact JSON

library(json) lays its output out over lines and is slow at it. An event is one line.
*/

:- module(hornbox_json_text,
          [ json_text/2                 % +Json, -Text
          ]).
:- use_module(library(json), []).

%!  json_text(+Json, -Text:string) is det.
%   Json is a number, text, a list, object(Pairs) with Key-Json pairs, or one of @(true), @(false)
%   and @(null).
json_text(Json, Text) :-
    with_output_to(string(Text), write_json(Json)).

write_json([]) =>
    write([]).
write_json([Item|Items]) =>
    put_char('['),
    write_json(Item),
    write_items(Items).
write_json(object([])) =>
    write({}).
write_json(object([Pair|Pairs])) =>
    put_char('{'),
    write_pair(Pair),
    write_pairs(Pairs).
write_json(@(Constant)) =>
    write(Constant).
write_json(Number), number(Number) =>
    write(Number).
write_json(Text) =>
    json:json_write_string(current_output, Text).

write_items([]) :-
    put_char(']').
write_items([Item|Items]) :-
    put_char(','),
    write_json(Item),
    write_items(Items).

write_pairs([]) :-
    put_char('}').
write_pairs([Pair|Pairs]) :-
    put_char(','),
    write_pair(Pair),
    write_pairs(Pairs).

write_pair(Key-Value) :-
    json:json_write_string(current_output, Key),
    put_char(:),
    write_json(Value).
