/** <module> The seconds of a date, in an exact memory

They are how days are counted. As floats they would bring rounding errors into a fee for each day. And parse_time/2
fails for a missing date, which would then be neither late nor in time.
*/

:- module(hornbox_stamps,
          [ make_stamps_exact/0
          ]).
:- use_module(library(date), []).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../../engine/interception', [call_original/2, intercept/4]).
:- use_module('../../base/notation', [exact_value/2, is_exact_notation/0]).
:- use_module(ordering, []).

%!  make_stamps_exact is det.
make_stamps_exact :-
    intercept(date_time_stamp(Date, Stamp), Closure, _, hornbox_stamps:stamp(Closure, Date, Stamp)),
    wrap_predicate(date:parse_time(Text, _, _), hornbox_stamps, Original,
                   ( ( Original -> Parsed = true ; Parsed = false ), hornbox_ordering:must_be_no_stray_cell(Parsed, Text), Parsed == true )).

stamp(Closure, Date, Stamp) :-
    call_original(Closure, [Date, Float]),
    (   \+ is_exact_notation
    ->  Stamp = Float
    ;   Whole is truncate(Float),
        Whole =:= Float
    ->  Stamp = Whole
    ;   exact_value(Float, Stamp)
    ).
