/** <module> What the engine knows of a predicate

predicate_property/2 loads a library and links its predicate into the module that is asked. These do neither.
Every Head has its module.
*/

:- module(hornbox_attributes,
          [ attribute/3,                % +Head, +Key, ?Value
            set_attribute/3,            % +Head, +Key, +Value
            is_linked/1,                % ?Head
            has_rules/1,                % +Head
            link_predicate/1,           % +Head
            is_chr_module/1             % +Module
          ]).

%!  attribute(+Head, +Key, ?Value) is semidet.
%   A flag such as `dynamic` or `defined` is 0 or 1, and `tabled` is 1 or absent. Fails for a predicate that is unknown.
attribute(Head, Key, Value) :-
    '$get_predicate_attribute'(Head, Key, Value).

%!  set_attribute(+Head, +Key, +Value:boolean) is det.
set_attribute(Head, Key, Value) :-
    '$set_predicate_attribute'(Head, Key, Value).

%!  is_linked(?Head) is nondet.
%   Head's module has it in its own table: defined, imported or only called. What the module inherits is not there.
is_linked(Head) :-
    '$c_current_predicate'(_, Head).

%!  has_rules(+Head) is semidet.
has_rules(Head) :-
    '$get_predicate_attribute'(Head, number_of_rules, Rules),
    Rules > 0.

%!  link_predicate(+Head) is semidet.
%   Does what a first call would, short of running it. Fails if Head stays undefined.
link_predicate(Head) :-
    '$define_predicate'(Head).

%!  is_chr_module(+Module) is semidet.
is_chr_module(Module) :-
    current_predicate(Module:'$chr_initialization'/0).
