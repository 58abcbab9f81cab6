// Runs axe-core within the plugin's elements, and leaves out what the page has without the plugin.
async ( [ roots, notOwn, bareHtml ] ) => {
	const include = [ ...document.querySelectorAll( roots ) ];
	if ( ! include.length ) {
		return [];
	}
	const { violations } = await axe.run(
		{ include, exclude: [ ...document.querySelectorAll( notOwn ) ] },
		{
			runOnly: [ 'wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa' ],
			// The theme decides how a link looks within text.
			rules: { 'link-in-text-block': { enabled: false } },
			resultTypes: [ 'violations' ],
			elementRef: true,
			iframes: false,
			preload: false,
		}
	);
	const bare = new DOMParser().parseFromString( bareHtml, 'text/html' ).body.innerHTML;

	function marksOf( element, depth = 0 ) {
		if ( ! element?.closest( roots ) || depth > 3 ) {
			return [];
		}
		const given = [ 'id', 'name', 'class' ].filter( ( name ) => element.getAttribute( name ) );
		const written = given.map( ( name ) => `${ name }="${ element.getAttribute( name ) }"` );
		const values = given.map( ( name ) => element.getAttribute( name ) );
		return [ ...written, ...values, ...marksOf( element.parentElement, depth + 1 ) ];
	}

	return violations.flatMap( ( rule ) =>
		rule.nodes
			.filter( ( node ) => node.element && ! bare.includes( node.element.outerHTML ) )
			.map( ( node ) => ( {
				rule: rule.id,
				help: rule.help,
				advice: ( node.failureSummary ?? '' ).replace( /:\n\s*/g, ': ' ).replace( /\n\s*/g, '; ' ).slice( 0, 500 ),
				selector: node.target.join( ' ' ),
				html: node.html,
				marks: marksOf( node.element ),
				colours: node.any.flatMap( ( { data } ) => [ data?.fgColor, data?.bgColor ] ).filter( Boolean ),
			} ) )
	);
}
