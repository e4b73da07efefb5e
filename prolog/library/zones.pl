/** <module> Time zones

guest/zones.rs makes their files.
*/

:- module(hornbox_zones,
          [ zone_offset/3               % +Zone, +Moment, -Seconds
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(error), [must_be/2]).

:- dynamic
    known/2.                            % Zone, a list of Start-Offset

%!  zone_offset(+Zone, +Moment, -Seconds) is det.
%   How far its clocks are ahead of UTC.
zone_offset(Zone, Moment, Seconds) :-
    must_be(atom, Zone),
    changes(Zone, Changes),
    (   Moment >= -86_400,
        Moment < 4_102_444_800
    ->  Changes = [_-First|_],
        foldl(offset_at(Moment), Changes, First, Seconds)
    ;   throw(error(calendar("Time zones are known from 1970 to 2099.", []), _))
    ).

offset_at(Moment, Start-Offset, Earlier, Latest) :-
    ( Start =< Moment -> Latest = Offset ; Latest = Earlier ).

changes(Zone, Changes) :-
    (   known(Zone, Known)
    ->  Changes = Known
    ;   downcase_atom(Zone, Lower),
        \+ sub_atom(Lower, _, _, _, '.'),
        atom_concat('/swipl/zones/', Lower, File),
        exists_file(File)
    ->  setup_call_cleanup(open(File, read, Stream), read_term(Stream, Term, [module(hornbox_zones)]), close(Stream)),
        ( Term = same(Other) -> changes(Other, Changes) ; Changes = Term ),
        assertz(known(Zone, Changes))
    ;   throw(error(calendar("~q is no time zone. Name one as 'Europe/London', 'America/New_York' or 'UTC'.", [Zone]), _))
    ).
