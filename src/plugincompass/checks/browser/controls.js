// Finds and uses the plugin's own controls. clicking.py calls these.
( [ roots, notOwn ] ) => {
	const CLICKABLE =
		'button, a, summary, select, [onclick], [role=button], [role=tab], [role=switch],' +
		'input:is([type=button], [type=submit], [type=image], [type=checkbox], [type=radio])';
	const FIELDS = 'textarea, input:not([type=hidden], [type=file], [type=range], [type=reset])';
	const used = new Set();

	const isUsable = ( element ) => {
		const box = element.getBoundingClientRect();
		const isShown = box.width > 1 && box.height > 1 && box.right > 0 && getComputedStyle( element ).visibility === 'visible';
		return isShown && ! element.closest( `${ notOwn }, [inert], :disabled` );
	};
	const own = () => [ ...document.querySelectorAll( `:is(${ roots }), :is(${ roots }) *` ) ];
	const looksClickable = ( element ) =>
		getComputedStyle( element ).cursor === 'pointer' && getComputedStyle( element.parentElement ).cursor !== 'pointer' && ! element.matches( 'label' );

	function selectorOf( element ) {
		const tag = element.localName;
		const names = [ ...element.classList ].map( ( name ) => `${ tag }.${ CSS.escape( name ) }` );
		const [ id, name ] = [ element.getAttribute( 'id' ), element.getAttribute( 'name' ) ];
		const tries = [ id && `#${ CSS.escape( id ) }`, name && `${ tag }[name=${ JSON.stringify( name ) }]`, ...names, tag ];
		const unique = tries.find( ( selector ) => selector && document.querySelectorAll( selector ).length === 1 );
		return unique ?? `${ selectorOf( element.parentElement ) } > :nth-child(${ [ ...element.parentElement.children ].indexOf( element ) + 1 })`;
	}

	return {
		emptyFields: () =>
			own()
				.filter( ( e ) => e.matches( FIELDS ) && ! e.matches( `${ CLICKABLE }, [readonly]` ) && ! e.value && isUsable( e ) )
				.map( ( e ) => ( { selector: selectorOf( e ), type: e.type, name: e.name || e.id } ) ),
		fill( actions ) {
			for ( const { selector, value } of actions ) {
				const field = document.querySelector( selector );
				if ( field ) {
					Object.getOwnPropertyDescriptor( Object.getPrototypeOf( field ), 'value' ).set.call( field, value );
					[ 'input', 'change' ].forEach( ( name ) => field.dispatchEvent( new Event( name, { bubbles: true } ) ) );
				}
			}
		},
		// Gives nothing once each kind has been used. What closes or removes things comes last.
		useNext() {
			const labelOf = ( e ) => ( e.getAttribute( 'aria-label' ) || e.labels?.[ 0 ]?.textContent || e.innerText || e.value || '' ).trim().slice( 0, 60 );
			const kindOf = ( e ) => [ e.localName, e.getAttribute( 'id' ), e.classList[ 0 ], e.name, labelOf( e ) ].join().replace( /\d+/g, '' );
			const rank = ( e ) => ( /close|dismiss|cancel|remove|delete|×/i.test( kindOf( e ) ) ? 2 : Number( e.matches( 'a[href*="/"], a[href*="?"]' ) ) );
			const [ element ] = own()
				.filter( ( e ) => ( e.matches( CLICKABLE ) || looksClickable( e ) ) && ! used.has( e ) && ! used.has( kindOf( e ) ) && isUsable( e ) )
				.sort( ( a, b ) => rank( a ) - rank( b ) );
			if ( ! element ) {
				return;
			}
			used.add( element ).add( kindOf( element ) );
			const action = { action: 'click', selector: selectorOf( element ) };
			const marks = [ element.getAttribute( 'onclick' ), element.getAttribute( 'id' ), element.className, labelOf( element ) ];
			const found = { action, label: labelOf( element ), marks: marks.filter( ( mark ) => mark && typeof mark === 'string' ) };
			const option = [ ...( element.options ?? [] ) ].findLast( ( one ) => ! one.selected && ! one.disabled );
			if ( option ) {
				Object.assign( action, { action: 'select', value: option.value } );
				option.selected = true;
				[ 'input', 'change' ].forEach( ( name ) => element.dispatchEvent( new Event( name, { bubbles: true } ) ) );
			} else {
				element.click ? element.click() : element.dispatchEvent( new MouseEvent( 'click', { bubbles: true } ) );
			}
			return found;
		},
	};
}
