% Making, splitting, searching and reading atoms and strings.
reworded(Number, Length) :-
    format(atom(Line), "order ~d for ~a: ~q", [Number, customer, item(Number, "blue")]),
    split_string(Line, " ", ":", Words),
    atomic_list_concat(Words, '_', Name),
    upcase_atom(Name, Upper),
    once(sub_atom(Upper, Before, _, _, 'ITEM')),
    sub_atom(Name, Before, _, 0, Written),
    term_to_atom(item(_, Colour), Written),
    string_concat(Colour, Upper, Both),
    string_codes(Both, Codes),
    length(Codes, Length).

run(Total) :- aggregate_all(sum(Length), ( between(1, 25000, Number), reworded(Number, Length) ), Total).
