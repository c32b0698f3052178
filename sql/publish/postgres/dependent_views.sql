-- sqlfluff:dialect:postgres
-- The views that stop PostgreSQL from altering a key column, with the statements that put each one back.
-- Grain: one row per view, in an order in which they can be created.
with recursive uses as (
    select
        pg_rewrite.ev_class as view_id,
        pg_depend.refobjid as used_id,
        pg_depend.refobjsubid as used_column
    from pg_depend
    inner join pg_rewrite on pg_depend.objid = pg_rewrite.oid
    where
        pg_depend.classid = 'pg_rewrite'::regclass
        and pg_depend.refclassid = 'pg_class'::regclass
        and pg_depend.refobjid != pg_rewrite.ev_class
),

dependents as (
    select
        uses.view_id,
        1 as distance
    from uses
    inner join pg_attribute on uses.used_id = pg_attribute.attrelid and uses.used_column = pg_attribute.attnum
    where uses.used_id = $1::regclass and pg_attribute.attname = $2
    union
    select
        uses.view_id,
        dependents.distance + 1 as distance
    from uses
    inner join dependents on uses.used_id = dependents.view_id
),

-- Anything but a plain view is left standing, so that the migration fails rather than loses it.
plain_views as (
    select
        pg_class.oid::regclass as view_id,
        pg_class.relowner,
        pg_class.relacl,
        pg_class.reloptions,
        (
            select max(dependents.distance) from dependents
            where dependents.view_id = pg_class.oid
        ) as distance
    from pg_class
    where
        pg_class.oid in (select dependents.view_id from dependents)
        and pg_class.relkind = 'v'
        and not pg_class.relhastriggers
        and not exists (
            select 1 from pg_rewrite
            where pg_rewrite.ev_class = pg_class.oid and pg_rewrite.rulename != '_RETURN'
        )
),

-- A view as a whole, and each of its columns.
parts as (
    select
        view_id,
        relacl as access_list,
        null as column_name,
        obj_description(view_id, 'pg_class') as note
    from plain_views
    union all
    select
        plain_views.view_id,
        pg_attribute.attacl as access_list,
        quote_ident(pg_attribute.attname) as column_name,
        col_description(plain_views.view_id, pg_attribute.attnum) as note
    from plain_views
    inner join pg_attribute on plain_views.view_id = pg_attribute.attrelid
),

steps as (
    select
        view_id,
        1 as step,
        format(
            'create view %s %s as %s',
            view_id, 'with (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(view_id)
        ) as command
    from plain_views
    union all
    select
        view_id,
        2 as step,
        format('alter view %s owner to %s', view_id, relowner::regrole) as command
    from plain_views
    union all
    select
        parts.view_id,
        3 as step,
        format(
            'grant %s %s on %s to %s %s',
            given.privilege_type,
            '(' || parts.column_name || ')',
            parts.view_id,
            case given.grantee when 0 then 'public' else given.grantee::regrole::text end,
            case when given.is_grantable then 'with grant option' end
        ) as command
    from parts
    cross join lateral aclexplode(parts.access_list) as given
    union all
    select
        view_id,
        4 as step,
        case
            when column_name is null then format('comment on view %s is %L', view_id, note)
            else format('comment on column %s.%s is %L', view_id, column_name, note)
        end as command
    from parts
    where note is not null
)

select
    plain_views.view_id::text as view_name,
    array_agg(steps.command order by steps.step) as commands
from plain_views
inner join steps on plain_views.view_id = steps.view_id
group by plain_views.view_id, plain_views.distance
order by plain_views.distance
